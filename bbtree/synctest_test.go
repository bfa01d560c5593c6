package bbtree_test

import (
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// Large loads and deletes start the arena's timers and goroutines. What began in a
// bubble must not need stopping, or waiting for, from outside it.
func TestMapsCrossSynctestBubbles(t *testing.T) {
	const entries = 400_000
	private := arena.New()
	maps := []*bbtree.Map[int, int]{bbtree.New[int, int](), bbtree.New[int, int](bbtree.WithArena(private))}
	single := unsync.New[int, int]()
	for range 2 {
		synctest.Test(t, func(t *testing.T) {
			file := result(bbtree.Open[int, int](filepath.Join(t.TempDir(), "map.bbt")))
			for _, m := range append(maps, file) {
				for k := range entries {
					must(m.Set(k, k))
				}
				if removed := result(m.DeleteRange(m.From(1))); removed != entries-1 {
					t.Errorf("%d entries were removed", removed)
				}
			}
			for k := range entries {
				single.Set(k, k)
			}
			single.DeleteRange(single.From(1))
			must(file.Close())
		})
	}
	for _, m := range []bbtree.Reader[int, int]{maps[0], maps[1], single} {
		if must(m.Check()); m.Len() != 1 {
			t.Errorf("%d entries are left", m.Len())
		}
		must(m.Close())
	}
	must(private.Close())
}
