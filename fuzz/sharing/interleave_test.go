//go:build yields

package sharing

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/internal/tree"
)

// maxSteps is far more yields than a history passes, unless a call never ends.
const maxSteps = 5_000_000

// interleave runs one task at a time, and changes tasks only where the tree
// yields, so a seed gives the same history every time. Turns are of every
// length: some faults need one task stalled while others get far.
func interleave(random *rand.Rand, tasks []func()) {
	var suspend func(struct{}) bool // the running task
	turn, steps := 0, 0
	defer tree.OnYield(func() {
		if steps++; steps > maxSteps {
			panic("the calls do not end")
		}
		if turn--; turn < 0 {
			mine := suspend
			mine(struct{}{})
			suspend = mine
		}
	})()
	var waiting []func() (struct{}, bool)
	for _, task := range tasks {
		resume, _ := iter.Pull(func(yield func(struct{}) bool) {
			suspend = yield
			task()
		})
		waiting = append(waiting, resume)
	}
	for longest := 2 + random.IntN(7); len(waiting) > 0; {
		i := random.IntN(len(waiting))
		turn = random.IntN(1 << random.IntN(longest))
		if _, more := waiting[i](); !more {
			waiting = slices.Delete(waiting, i, i+1)
		}
	}
}

func TestLinearizableWhenInterleaved(t *testing.T) { checkHistories(t, 1500, interleave) }
