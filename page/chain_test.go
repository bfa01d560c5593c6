package page_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/offheap-go/bbtree/page"
)

const pieceSize = page.Size - page.HeaderSize

func TestChainsAroundTheEndsOfSlots(t *testing.T) {
	p, random := newPool(t), rand.New(rand.NewPCG(1, 1))
	for _, length := range []int{1, pieceSize - 1, pieceSize, pieceSize + 1, 2 * pieceSize, 5*pieceSize + 1} {
		data, before := noise(random, length), p.left
		ref, err := page.WriteChain(p, data)
		if taken := before - p.left; err != nil || taken != (length+pieceSize-1)/pieceSize {
			t.Fatalf("%d bytes take %d slots: %v", length, taken, err)
		}
		if got := ref.Append(p.Table(), []byte("kept")); string(got) != "kept"+string(data) {
			t.Errorf("%d bytes come back as %d others", length, len(got)-4)
		}
		others := [][]byte{nil, data, data[:length-1], data[:min(length, pieceSize)], append(bytes.Clone(data), 0)}
		for _, step := range []byte{1, 0xff} {
			others = append(others, append(bytes.Clone(data[:length-1]), data[length-1]+step))
		}
		for _, other := range others {
			if got, want := ref.Compare(p.Table(), other), bytes.Compare(data, other); got != want {
				t.Errorf("%d bytes against %d: Compare = %d, want %d", length, len(other), got, want)
			}
		}
	}
}

func TestUnfinishedChainNamesItsSlots(t *testing.T) {
	for slots := range 4 {
		p := newPool(t)
		p.left = slots
		ref, err := page.WriteChain(p, make([]byte, 4*pieceSize))
		named := 0
		for slot := ref.Head; slot != 0; slot = page.At(p.Table(), slot).Next() {
			named++
		}
		if !errors.Is(err, errNoSlot) || named != slots {
			t.Errorf("with %d slots, the chain has %d: %v", slots, named, err)
		}
	}
}
