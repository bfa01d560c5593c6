//go:build yields

package sharing

import (
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/tree"
)

// overtake makes some calls at one yield of another call, and reports whether it
// had that many yields.
func (h *history) overtake(slow call, yields int, fast []call) (overtaken bool) {
	defer tree.OnYield(func() {
		if yields--; yields == -1 {
			overtaken = true
			h.run(1, fast)
		}
	})()
	h.run(0, []call{slow})
	return overtaken
}

// A search for the entry beside a missing key is overtaken at each point in turn.
// The missing key arrives, and then the one beside it gets a new value, which so
// never was the answer. Random histories seldom have all this at a leaf's end.
func TestNeighbourSearchIsOvertaken(t *testing.T) {
	const keys = 30
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			a := arena.New()
			for missing := 1; missing < keys-1; missing++ {
				for search, beside := range map[verb]int{ceiling: missing + 1, floor: missing - 1} {
					for yields, more := 0, true; more; yields++ {
						h := &history{subject: s.make(a)}
						for key := range keys {
							h.run(0, []call{{set, key, 1}})
						}
						h.run(0, []call{{verb: remove, key: missing}})
						more = h.overtake(call{verb: search, key: missing}, yields, []call{{set, missing, 1}, {set, beside, 4}})
						if h.failed != nil || !porcupine.CheckOperations(orderedMap, h.ops) {
							t.Fatalf("overtaken at yield %d: %v\n%v", yields, h.failed, h)
						}
						h.Close()
					}
				}
			}
			a.Close()
		})
	}
}
