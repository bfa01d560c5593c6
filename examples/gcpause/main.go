// Command gcpause puts the same entries in a built-in map and in a bbtree.Map,
// and prints side by side what each costs a server that makes garbage.
//
//	go run ./examples/gcpause
//
// With the default 10 million entries it needs about 3 GB and under a minute.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"text/tabwriter"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

func main() {
	log.SetFlags(0)
	var w workload
	flag.IntVar(&w.entries, "n", 10_000_000, "the number of entries")
	flag.IntVar(&w.requests, "requests", 50_000, "the number of requests to each map")
	flag.DurationVar(&w.interval, "interval", 200*time.Microsecond, "the time from one request's arrival to the next's")
	flag.IntVar(&w.garbage, "garbage", 64<<10, "the `bytes` that each request allocates")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q", flag.Arg(0))
	}
	if err := run(os.Stdout, w); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, w workload) error {
	if w.entries <= 0 || w.requests <= 0 || w.interval <= 0 || w.garbage < 0 {
		return errors.New("-n, -requests and -interval must be above zero, and -garbage at least zero")
	}
	// Ours goes first, so that it does not inherit the other's grown heap.
	ours, err := measureOffHeap(w)
	if err != nil {
		return err
	}
	builtin, err := measureBuiltin(w)
	if err != nil {
		return err
	}

	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', tabwriter.AlignRight)
	row := func(label string, cell func(result) string) {
		fmt.Fprintf(table, "%s\t%s\t%s\t\n", label, cell(builtin), cell(ours))
	}
	fmt.Fprintf(table, "%d entries\tbuilt-in map\tbbtree.Map\t\n", w.entries)
	row("Go heap", func(r result) string { return megabytes(r.heapBytes) })
	row("off the heap", func(r result) string { return megabytes(r.offHeapBytes) })
	row("one collection", func(r result) string { return milliseconds(r.collection) })
	row("collections under load", func(r result) string { return fmt.Sprint(r.collections) })
	for _, percent := range []float64{50, 99, 99.9, 100} {
		row(fmt.Sprint("latency, p", percent), func(r result) string { return milliseconds(r.percentile(percent)) })
	}
	return table.Flush()
}

func measureOffHeap(w workload) (result, error) {
	m := bbtree.New[string, string]()
	defer m.Close()
	if err := m.Insert(w.all); err != nil {
		return result{}, err
	}
	r, err := w.measure(m.Get)
	r.offHeapBytes = uint64(m.Stats().UsedBytes)
	return r, err
}

func measureBuiltin(w workload) (result, error) {
	m := maps.Collect(w.all)
	return w.measure(func(key string) (string, bool) {
		value, ok := m[key]
		return value, ok
	})
}

func megabytes(bytes uint64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.3f ms", d.Seconds()*1e3) }
