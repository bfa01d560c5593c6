// Bench measures bbtree against its peers and prints each ratio beside its
// floor and goal. README.md describes the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"

	"github.com/offheap-go/bbtree/simd"
)

//go:generate go run ./gen

func main() {
	serveIfChild()
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	cfg, err := parseFlags(args)
	if err != nil {
		return err
	}
	var all results
	for _, path := range cfg.saved {
		if err := all.mergeFile(path); err != nil {
			return err
		}
	}
	if len(cfg.saved) == 0 {
		all, err = measure(cfg, out)
	}
	if len(all.Cells) == 0 {
		return cmp.Or(err, errors.New("nothing was measured; README.md lists the names that filters can match"))
	}
	// What was measured before a failure is still worth keeping.
	return errors.Join(err, report(cfg, &all, out))
}

// A session is one run of the suites.
type session struct {
	*config
	out     io.Writer
	dir     string // for files, removed at the end
	bbdump  string // the program, once it is built
	results results
}

func measure(cfg *config, out io.Writer) (_ results, err error) {
	s := &session{config: cfg, out: out}
	if s.dir, err = os.MkdirTemp(cfg.parentDir, "bbtree-bench-"); err != nil {
		return results{}, err
	}
	defer os.RemoveAll(s.dir)
	defer simd.Use(cfg.kernels)()
	if cfg.profile != "" {
		file, err := os.Create(cfg.profile)
		if err != nil {
			return results{}, err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return results{}, err
		}
		defer pprof.StopCPUProfile()
	}
	s.results.Machines = []string{describeMachine()}
	if cfg.best {
		s.results.Machines[0] += ", fastest runs"
	}
	fmt.Fprintf(out, "%s, %s kernels\n", s.results.Machines[0], kernelsName())
	err = s.runSuites()
	return s.results, err
}

// A failure carries an error out of a timed loop.
type failure struct{ error }

// must ends the session if err is not nil.
func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func mustGet[T any](v T, err error) T {
	must(err)
	return v
}

// catch is deferred, to turn a failure back into an error.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.error
	default:
		panic(r)
	}
}

func (s *session) runSuites() (err error) {
	defer catch(&err)
	s.runCollector() // first, while the heap is empty
	for _, in := range inputs {
		if s.input.MatchString(in.name) {
			for _, size := range s.sizesOf(in) {
				in.run(s, place{Input: in.name, Size: size}, in.traits)
			}
		}
	}
	return nil
}
