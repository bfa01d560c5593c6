package main

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/offheap-go/bbtree/simd"
)

const (
	thousand = 1_000
	million  = 1_000_000
	smallest = 200 // entries that every operation can work with
)

// A config is what the command line asks for.
type config struct {
	suite, op, input, peer filter
	sizes                  []int // nil leaves the choice to each input
	quick, best            bool
	runs, sample           int
	kernels                simd.Kernels

	words, paths, geoip string // files of real keys
	parentDir, profile  string

	saved                 []string // results to merge, in place of measuring
	json, markdown, chart string
}

// A filter is a regular expression that must match a whole name. The zero
// filter matches every name.
type filter struct{ pattern *regexp.Regexp }

func (f *filter) set(text string) (err error) {
	f.pattern, err = regexp.Compile("^(?:" + text + ")$")
	return err
}

func (f *filter) MatchString(name string) bool {
	return f.pattern == nil || f.pattern.MatchString(name)
}

func parseFlags(args []string) (*config, error) {
	c := &config{kernels: simd.Level()}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprint(flags.Output(), "usage: bench [flags]                 measure\n"+
			"       bench [flags] SAVED.json...   merge saved results, later ones winning\n\n"+
			"Filters must match a whole name. README.md lists the names.\n\n")
		flags.PrintDefaults()
	}
	flags.Func("suite", "run the suites that match `regexp`", c.suite.set)
	flags.Func("op", "run the operations that match `regexp`", c.op.set)
	flags.Func("input", "use the inputs that match `regexp`", c.input.set)
	flags.Func("peer", "compare with the peers that match `regexp`", c.peer.set)
	flags.Func("size", "numbers of entries, as a `list` such as 1k,1M (default 1k and 1M, and 10M for the main inputs)", c.setSizes)
	flags.Func("kernels", "use the kernels of this `name`: avx512, avx2, neon or go", c.setKernels)
	flags.BoolVar(&c.quick, "quick", false, "use the main inputs, 1k and 100k entries, and short samples")
	flags.BoolVar(&c.best, "best", false, "take the fastest run and not the median, for tuning on a busy machine")
	flags.IntVar(&c.runs, "runs", 5, "take the median of `n` runs")
	flags.IntVar(&c.sample, "sample", 0, "time `n` operations in a run (default 100000, or 20000 if quick)")
	flags.StringVar(&c.words, "words", "", "take words from `file`, one to a line")
	flags.StringVar(&c.paths, "paths", "", "take paths from `file`, one to a line")
	flags.StringVar(&c.geoip, "geoip", "", "take IP ranges from `file`, as lines of first,last,country")
	flags.StringVar(&c.parentDir, "dir", "", "keep temporary files under `directory`")
	flags.StringVar(&c.profile, "cpuprofile", "", "write a CPU profile to `file`; timed code has the tags who and op")
	flags.StringVar(&c.json, "json", "", "save the results to `file`")
	flags.StringVar(&c.markdown, "markdown", "", "write the tables to `file`")
	flags.StringVar(&c.chart, "svg", "", "draw the chart in `file`")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	c.saved = flags.Args()
	if c.sample == 0 {
		if c.sample = 100_000; c.quick {
			c.sample = 20_000
		}
	}
	if c.runs < 1 || c.sample < smallest {
		return nil, fmt.Errorf("-runs must be at least 1, and -sample at least %d", smallest)
	}
	return c, nil
}

func (c *config) setSizes(list string) error {
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '|' }) {
		n, err := strconv.Atoi(strings.NewReplacer("k", "000", "M", "000000").Replace(text))
		if err != nil || n < smallest || n > 1000*million {
			return fmt.Errorf("%q is not a size from %d to 1000M", text, smallest)
		}
		c.sizes = append(c.sizes, n)
	}
	return nil
}

func (c *config) setKernels(name string) error {
	for _, k := range simd.Available() {
		if k.String() == name {
			c.kernels = k
			return nil
		}
	}
	return fmt.Errorf("this build and CPU have only %v", simd.Available())
}

// sizesOf returns the sizes at which to run an input.
func (c *config) sizesOf(in input) []int {
	switch {
	case c.sizes != nil:
		return c.sizes
	case c.quick && !in.main && c.input.pattern == nil:
		return nil
	case c.quick:
		return []int{thousand, 100 * thousand}
	case in.huge:
		return []int{thousand, million, 10 * million}
	}
	return []int{thousand, million}
}

// wants reports whether any of a suite's operations is selected.
func (c *config) wants(suite string, ops ...string) bool {
	return c.suite.MatchString(suite) && slices.ContainsFunc(ops, c.op.MatchString)
}

func sizeName(n int) string {
	switch {
	case n%million == 0:
		return strconv.Itoa(n/million) + "M"
	case n%thousand == 0:
		return strconv.Itoa(n/thousand) + "k"
	}
	return strconv.Itoa(n)
}
