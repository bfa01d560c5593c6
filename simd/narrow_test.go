package simd

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/offheap-go/bbtree/internal/guardpage"
)

func TestFirstAtLeastInEveryRange(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		page := guardpage.New(t)
		for _, offset := range []int{0, 1, len(page) - len(Narrow{})} {
			column := (*Narrow)(page[offset:])
			var lanes [64]uint16
			for i := range lanes {
				lanes[i] = uint16(random.Uint32())
				binary.LittleEndian.PutUint16(column[2*i:], lanes[i])
			}
			for bounds := range 65 * 65 {
				from, to, near := bounds/65, bounds%65, lanes[bounds%64]
				for _, x := range []uint16{0, 1 << 15, 1<<16 - 1, near, near + 1} {
					want := min(from, to)
					for want < to && lanes[want] < x {
						want++
					}
					if got := FirstAtLeast(column, from, to, x); got != want {
						t.Fatalf("FirstAtLeast(%v, %d, %d, %d) = %d, want %d", lanes, from, to, x, got, want)
					}
				}
			}
		}
	})
}
