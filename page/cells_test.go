package page

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/guardpage"
	"github.com/offheap-go/bbtree/simd"
)

// The node starts where readable memory does, and each key and value ends there.
func TestCellKernelsAgreeWithTheirTwins(t *testing.T) {
	const canary = 0xa5
	for _, kernels := range simd.Available() {
		restore := simd.Use(kernels)
		random, memory, source := rand.New(rand.NewPCG(2, 2)), guardpage.New(t), guardpage.New(t)
		for i := range source {
			source[i] = byte(random.Uint32())
		}
		ending := func(most int) []byte { return source[len(source)-random.IntN(most+1):] }
		n, next := (*Node)(unsafe.Pointer(&memory[0])), bytes.Repeat([]byte{canary}, Size)
		copy(memory[Size:], next)
		for round := range 400 {
			Layout{Kind: Slotted}.Format(n, 0)
			n.prefixLen = uint8(random.IntN(1 + round%3*maxPrefix/2))
			n.offsets(0)[0] += uint16(copy(n.Prefix(), source))
			most := []int{0, 3, 20, 70, 158}[round%5]
			for range 150 {
				twin, count := *n, n.Count()
				i, tail, value := random.IntN(count+1), ending(most), ending(most)
				if summary := int64(random.Uint64()); n.hasSpace(i, false, len(tail)+len(value)) {
					n.insertCell(i, summary, tail, value)
					twin.insertCellGo(i, summary, tail, value)
					flag := uint16(random.IntN(2)) * spilledValue
					n.offsets(count + 1)[i+1] |= flag
					twin.offsets(count + 1)[i+1] |= flag
				} else {
					j := min(i+1<<random.IntN(7), count)
					n.removeCells(i, j)
					twin.removeCellsGo(i, j)
				}
				if used := twin.Used(); !bytes.Equal(n.Bytes()[:used], twin.Bytes()[:used]) {
					t.Fatalf("%v, at %d of %d:\n%x, want\n%x", kernels, i, count, n.Bytes()[:used], twin.Bytes()[:used])
				}
			}
		}
		if !bytes.Equal(memory[Size:2*Size], next) {
			t.Errorf("%v wrote past the slot", kernels)
		}
		restore()
	}
}
