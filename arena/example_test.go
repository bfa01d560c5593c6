package arena_test

import (
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
)

// Two maps share one budget, and end together.
func Example() {
	budget := arena.New(arena.Limit(64 << 10))
	defer budget.Close()
	sizes := bbtree.New[int, int](bbtree.WithArena(budget))
	names := bbtree.New[int, string](bbtree.WithArena(budget))

	var err error
	for i := 0; err == nil; i++ {
		err = errors.Join(sizes.Set(i, i), names.Set(i, "name"))
	}
	fmt.Println(errors.Is(err, bbtree.ErrFull), budget.Stats().UsedBytes <= 64<<10)
	// Output: true true
}
