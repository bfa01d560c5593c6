package tree

import (
	"runtime"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/page"
)

func TestWhatACutDropsIsFreedWithoutBeingAskedFor(t *testing.T) {
	for name, prompt := range map[string]func(*Tree){
		"a collection": func(*Tree) { runtime.GC() },
		"a new slot": func(tree *Tree) {
			slot, _, _ := tree.take(false)
			tree.free(slot)
		},
	} {
		t.Run(name, func(t *testing.T) {
			tree, _ := New(Config{Arena: arena.Shared(), Layout: page.LayoutFor(8, 8)})
			defer tree.Close()
			for i := range uint64(2 * manyEntries) {
				mustApply(t, tree, Change{Key: be64(i), Value: be64(i)})
			}
			if _, err := tree.CutOut(entry.Gap{Key: be64(10), Side: entry.Before}, entry.Gap{Side: entry.End}); err != nil {
				t.Fatal(err)
			}
			for start := time.Now(); tree.used.Load() > 1; time.Sleep(time.Millisecond) {
				if prompt(tree); time.Since(start) > time.Minute {
					t.Fatalf("10 entries keep %d slots", tree.used.Load())
				}
			}
		})
	}
}
