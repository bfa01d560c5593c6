package simd

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/guardpage"
)

func eachLevel(t *testing.T, test func(t *testing.T)) {
	for _, k := range Available() {
		t.Run(k.String(), func(t *testing.T) {
			defer Use(k)()
			test(t)
		})
	}
}

func TestRankAtEveryLength(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		edges := []int64{math.MinInt64, -1, 0, math.MaxInt64}
		page := guardpage.New(t)
		lanes := unsafe.Slice((*int64)(unsafe.Pointer(&page[0])), len(page)/8)
		for n := range 300 {
			for _, column := range [][]int64{lanes[:n], lanes[len(lanes)-n:]} {
				for i := range column {
					column[i] = int64(random.Uint64()) >> random.IntN(64)
				}
				copy(column, edges[:n%5])
				slices.Sort(column)
				for _, near := range slices.Concat(column, edges) {
					for _, x := range []int64{near - 1, near, near + 1} {
						want, _ := slices.BinarySearch(column, x)
						if got := Rank(column, x); got != want {
							t.Fatalf("Rank(%v, %d) = %d, want %d", column, x, got, want)
						}
					}
				}
			}
		}
	})
}

func TestShiftAtEveryLane(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		const mask = 127
		random, page := rand.New(rand.NewPCG(2, 2)), guardpage.New(t)
		for _, offset := range []int{0, len(page) - int(unsafe.Sizeof(Column{}))} {
			c := (*Column)(unsafe.Pointer(&page[offset]))
			for last := range len(c.Lanes) {
				for lane := range last + 1 {
					for i := range c.Lanes {
						c.Lanes[i] = uint16(random.Uint32())
					}
					for i, number := range random.Perm(last + 1) {
						c.Lanes[i] = c.Lanes[i]&^mask | uint16(number)
					}
					before := c.Lanes
					Insert(c, last, lane, 7)
					if want := slices.Concat(before[:lane], []uint16{7}, before[lane:last], before[last+1:]); !slices.Equal(c.Lanes[:], want) {
						t.Fatalf("Insert at %d of %d left %v, want %v", lane, last, c.Lanes, want)
					}
					c.Lanes = before
					Remove(c, last, lane, mask)
					want := slices.Concat(before[:lane], before[lane+1:last+1], before[last:])
					if i := slices.IndexFunc(want[:last], func(x uint16) bool { return int(x&mask) == last }); i >= 0 {
						want[i] = want[i]&^mask | before[lane]&mask
					}
					if !slices.Equal(c.Lanes[:], want) {
						t.Fatalf("Remove at %d of %d left %v, want %v", lane, last+1, c.Lanes, want)
					}
				}
			}
		}
	})
}

func TestRankNarrowAtEveryLength(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		page := guardpage.New(t)
		column := (*Narrow)(page[len(page)-len(Narrow{}):])
		for count := range 65 {
			clear(column[:])
			for lane := range count {
				binary.LittleEndian.PutUint16(column[2*lane:], uint16(1000*lane+7))
			}
			for want := range count + 1 {
				if got := RankNarrow(column, count, uint16(1000*want+7)); got != want {
					t.Fatalf("RankNarrow of %d lanes = %d, want %d", count, got, want)
				}
			}
		}
	})
}
