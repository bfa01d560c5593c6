package simd

import (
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
		page := guardpage.New(t)
		for _, offset := range []int{0, len(page) - int(unsafe.Sizeof(Block{}))} {
			b := (*Block)(unsafe.Pointer(&page[offset]))
			for lane := range 64 {
				for i := range 64 {
					b[0][i], b[1][i] = int64(i), int64(-i)
				}
				before := *b
				Insert(b, lane, 100, 200)
				for c, x := range []int64{100, 200} {
					if want := slices.Insert(before[c][:], lane, x)[:64]; !slices.Equal(b[c][:], want) {
						t.Fatalf("Insert at %d left %v, want %v", lane, b[c], want)
					}
				}
				*b = before
				Remove(b, lane)
				for c := range b {
					if want := slices.Concat(before[c][:lane], before[c][lane+1:], before[c][63:]); !slices.Equal(b[c][:], want) {
						t.Fatalf("Remove at %d left %v, want %v", lane, b[c], want)
					}
				}
			}
		}
	})
}
