package page

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
)

func TestCopyCellsAgreesWithItsTwin(t *testing.T) {
	random, slots, copied := rand.New(rand.NewPCG(1, 1)), new([2]Node), 0
	n := &slots[0]
	for round := range 3000 {
		for i := range n.Bytes() {
			n.Bytes()[i] = byte(random.Uint32())
		}
		// Mostly plausible cells, and now and then noise.
		n.count = uint8(1 + random.IntN(20))
		offsets, at := n.offsets(int(n.count)), 200
		for i := 0; i <= int(n.count) && round%10 > 0; i++ {
			offsets[i] = uint16(at)
			if i < int(n.count) {
				n.summaries[i] = n.summaries[i]&^0xff | int64(random.IntN(1<<random.IntN(9)))
				at += tailLen(n.summaries[i]) + random.IntN(1<<random.IntN(8))
			}
		}
		first, step, count, keysOnly := 0, 1, 1+random.IntN(int(n.count)), round%3 == 0
		if round%4 == 0 {
			first, step = int(n.count)-1, -1
		}
		var batches [2]entry.Batch
		keySpace, valueSpace := 3+random.IntN(4000), 2+random.IntN(1500)
		for i := range batches {
			batches[i] = entry.Batch{
				Len: 1, Keys: make([]byte, 3, keySpace), Values: make([]byte, 2, valueSpace),
				KeyEnds: append(make([]int, 0, 1+count), 3), ValueEnds: append(make([]int, 0, 1+count), 2),
			}
		}
		got, want := &batches[0], &batches[1]
		done := copyCells(n, got, first, step, count, keysOnly)
		if done != copyCellsGo(n, want, first, step, count, keysOnly) || got.Len != want.Len ||
			!bytes.Equal(got.Keys, want.Keys) || !bytes.Equal(got.Values, want.Values) ||
			!slices.Equal(got.KeyEnds, want.KeyEnds) || !slices.Equal(got.ValueEnds, want.ValueEnds) {
			t.Fatalf("round %d: the kernel gives %+v, and its twin %+v", round, got, want)
		}
		copied += done
	}
	if copied < 3000 {
		t.Errorf("only %d entries were copied", copied)
	}
}
