// Command soak runs many goroutines on one shared map, with snapshots and keys
// and values of every size. It fails on a wrong answer, a broken invariant, a
// leaked slot, or memory that is still growing at the end.
//
//	go run ./fuzz/soak [-time 10m] [-goroutines 64] [-seed 1]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
)

type config struct {
	length     time.Duration
	goroutines int
	keysEach   int
	seed       uint64
}

func main() {
	var c config
	flag.DurationVar(&c.length, "time", 10*time.Minute, "how long to run")
	flag.IntVar(&c.goroutines, "goroutines", 64, "how many goroutines share the map")
	flag.IntVar(&c.keysEach, "keys", 2000, "how many keys each of them writes")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed of their choices")
	flag.Parse()
	log.SetFlags(0)
	log.SetPrefix("soak: ")
	if c.length < time.Second || c.goroutines < 1 || c.keysEach < longestRun || flag.NArg() > 0 {
		log.Fatalf("it takes a -time of 1s or more, 1 or more -goroutines, %d or more -keys, and no arguments", longestRun)
	}
	samples, err := soak(os.Stdout, c)
	if err == nil {
		err = levelledOff(samples)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Check passed, no slot leaked, and memory levelled off.")
}

func soak(out io.Writer, c config) ([]sample, error) {
	a := arena.New()
	defer a.Close()
	m := bbtree.New[string, string](bbtree.WithArena(a))
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	var all sync.WaitGroup
	var steps atomic.Int64
	workers, failures := make([]*worker, c.goroutines), make([]error, c.goroutines)
	for id := range workers {
		workers[id] = newWorker(m, c, id)
		all.Go(func() {
			defer stop()
			for ; ctx.Err() == nil && failures[id] == nil; steps.Add(1) {
				failures[id] = workers[id].step()
			}
		})
	}
	samples := watch(ctx, out, m, &steps, c.length)
	stop()
	all.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return samples, settle(m, workers)
}

// settle checks the map once nothing is using it.
func settle(m *bbtree.Map[string, string], workers []*worker) error {
	entries := 0
	for _, w := range workers {
		if err := w.compare(m, w.editions); err != nil {
			return err
		}
		entries += w.entries()
	}
	if m.Len() != entries {
		return fmt.Errorf("the map has %d entries, and should have %d", m.Len(), entries)
	}
	if err := errors.Join(m.Check(), m.Clear()); err != nil {
		return err
	}
	if used := m.Stats().UsedBytes; used != 0 {
		return fmt.Errorf("the cleared map holds %d bytes", used)
	}
	return nil
}
