package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/offheap-go/bbtree/bbtree"
)

// The bbdump suite times each command as a process, beside a verified Open of
// the same file in this one.

// A command's arguments in capitals stand for what runDump fills in.
type command struct {
	args    string
	against bool // has a target against Open, so it also runs at the largest size
}

var commands = []command{
	{"info STORE", false},
	{"get STORE -- KEY", false},
	{"page STORE 8", false},
	{"tree STORE", false},
	{"check STORE", true},
	{"stats STORE", true},
	{"scan STORE --format jsonl", false},
	{"report STORE -o OUT", false},
	{"compact STORE OUT", false},
	{"salvage STORE OUT", false},
	{"pack STORE OUT", false},
	{"unpack PACKED OUT", false},
	{"load LINES OUT --format jsonl --key TYPE --value uint64", false},
}

func (c command) name() string { return strings.Fields(c.args)[0] }

func runDump[K any](d *dataset[K, uint64]) {
	chosen := slices.DeleteFunc(slices.Clone(commands), func(c command) bool {
		usual := d.Input != "words" && (d.Size <= million || c.against && d.Input == "uniform")
		return !d.wants("bbdump", c.name()) || !usual && d.sizes == nil
	})
	if len(chosen) == 0 {
		return
	}
	dir := mustGet(os.MkdirTemp(d.dir, "bbdump"))
	defer os.RemoveAll(dir)
	store, out := filepath.Join(dir, "store"), filepath.Join(dir, "out")
	m := mustGet(bbtree.Open[K, uint64](store))
	mapWrites(m)["set"](d.arrival())
	must(m.Close())

	key := d.keys[d.len()/2]
	fill := map[string]func() string{
		"STORE":  func() string { return store },
		"OUT":    func() string { return out },
		"KEY":    func() string { return fmt.Sprint(key) },
		"TYPE":   func() string { return fmt.Sprintf("%T", key) },
		"PACKED": d.packFile,
		"LINES": func() string {
			lines := mustGet(os.Create(filepath.Join(dir, "lines")))
			defer lines.Close()
			d.dump(lines, "scan", store, "--format", "jsonl")
			return lines.Name()
		},
	}
	discard := mustGet(os.OpenFile(os.DevNull, os.O_WRONLY, 0))
	defer discard.Close()
	d.dump(discard, "--version") // builds it
	for _, c := range chosen {
		args := strings.Fields(c.args)
		for i, arg := range args {
			if value := fill[arg]; value != nil {
				args[i] = value()
			}
		}
		entrants := []entrant{{"bbdump", func(int) { must(os.RemoveAll(out)) }, func(int) uint64 { d.dump(discard, args...); return 0 }}}
		if c.against {
			entrants = append(entrants, entrant{name: "open", work: func(int) uint64 {
				must(mustGet(bbtree.Open[K, uint64](store, bbtree.ReadOnly())).Close())
				return 0
			}})
		}
		d.contest(d.cell("bbdump", c.name(), ""), 1, entrants...)
	}
}

// dump runs bbdump, which it first builds from the library that we were built with.
func (s *session) dump(stdout *os.File, args ...string) {
	if s.bbdump == "" {
		s.bbdump = filepath.Join(s.dir, "bbdump.exe") // Windows needs the suffix.
		_, source, _, _ := runtime.Caller(0)
		build := exec.Command("go", "build", "-C", filepath.Dir(filepath.Dir(source)), "-o", s.bbdump)
		if kernelsName() == "purego" {
			build.Args = append(build.Args, "-tags", "purego")
		}
		build.Args = append(build.Args, "./cmd/bbdump")
		execute(build)
	}
	cmd := exec.Command(s.bbdump, args...)
	cmd.Stdout = stdout
	execute(cmd)
}

func execute(cmd *exec.Cmd) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		must(fmt.Errorf("%s: %w\n%s", cmd, err, &stderr))
	}
}
