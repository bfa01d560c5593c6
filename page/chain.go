package page

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/simd"
)

// A Ref names an overflow chain: slots that hold one long key or value, and
// never change. The zero Ref names none.
type Ref struct {
	Head arena.Slot
	Len  uint32
}

const (
	refSize = 8
	// nextAt is where an overflow slot names its successor.
	nextAt = unsafe.Offsetof(Node{}.keyWidth)
)

func refFrom(b []byte) Ref {
	if len(b) < refSize {
		return Ref{}
	}
	return Ref{arena.Slot(binary.LittleEndian.Uint32(b)), binary.LittleEndian.Uint32(b[4:])}
}

// put stores r at the start of b.
func (r Ref) put(b []byte) { binary.LittleEndian.PutUint64(b, uint64(r.Head)|uint64(r.Len)<<32) }

// asKey bounds what a torn Ref can make a reader copy before it validates.
func (r Ref) asKey() Ref { return Ref{r.Head, min(r.Len, entry.MaxKey)} }

// Next returns the slot after n in its chain, or 0.
func (n *Node) Next() arena.Slot { return arena.Slot(binary.LittleEndian.Uint32(n.Bytes()[nextAt:])) }

// PrefetchHeaders starts loading the headers of a chain's first slots, which are
// likely to be neighbours.
func (r Ref) PrefetchHeaders(table *arena.Table) {
	for i := range min((r.Len+bodySize-1)/bodySize, 8) {
		simd.Prefetch(table.At(r.Head+arena.Slot(i)), 1)
	}
}

// A Sink supplies the slots that chains and trees are written into.
type Sink interface {
	// Take returns a claimed slot. At most two are taken and not yet done.
	Take() (arena.Slot, *Node, error)
	// Done receives each slot, in the order taken, when it is complete.
	Done(arena.Slot, *Node) error
}

// WriteChain stores data, which is not empty, in a new chain. After an error,
// the result names the slots that were taken.
func WriteChain(sink Sink, data []byte) (Ref, error) {
	slot, n, err := sink.Take()
	if err != nil {
		return Ref{}, err
	}
	ref := Ref{slot, uint32(len(data))}
	for slot != 0 && err == nil {
		data = data[copy(n.Bytes()[HeaderSize:], data):]
		var next arena.Slot
		var following *Node
		if len(data) > 0 {
			next, following, err = sink.Take()
		}
		n.Kind, n.Level, n.count, n.prefixLen = Overflow, 0, 0, 0
		binary.LittleEndian.PutUint32(n.Bytes()[nextAt:], uint32(next))
		if err == nil {
			err = sink.Done(slot, n)
		}
		slot, n = next, following
	}
	return ref, err
}

// Pieces yields the chain's slots, each with its share of the bytes, in place.
func (r Ref) Pieces(table *arena.Table) iter.Seq2[arena.Slot, []byte] {
	return func(yield func(arena.Slot, []byte) bool) {
		for slot, left := r.Head, r.Len; left > 0; left -= min(left, bodySize) {
			n := At(table, slot)
			if !yield(slot, n.Bytes()[HeaderSize:HeaderSize+min(left, bodySize)]) {
				return
			}
			slot = n.Next()
		}
	}
}

// Append appends the chain's bytes to dst.
func (r Ref) Append(table *arena.Table, dst []byte) []byte {
	dst = slices.Grow(dst, int(r.Len))
	for _, piece := range r.Pieces(table) {
		dst = append(dst, piece...)
	}
	return dst
}

// Compare orders the chain's bytes against b, as bytes.Compare does.
func (r Ref) Compare(table *arena.Table, b []byte) int {
	for _, piece := range r.Pieces(table) {
		if order := bytes.Compare(piece, b[:min(len(piece), len(b))]); order != 0 {
			return order
		}
		b = b[len(piece):]
	}
	return -min(len(b), 1)
}

// Spills reports whether slotted entry i owns a chain.
func (n *Node) Spills(i int) bool {
	return uint8(n.summaries[i&63]) == SpilledKey || n.offsets(int(n.count))[(i+1)&63]&spilledValue != 0
}

// Chains yields the chains that the entries from i up to j own.
func (n *Node) Chains(i, j int) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		if n.Kind != Slotted {
			return
		}
		for k := i; k < j; k++ {
			if n.Spills(k) {
				_, value := n.slottedValue(k)
				for _, ref := range [...]Ref{n.KeyRef(k), value} {
					if ref.Head != 0 && !yield(ref) {
						return
					}
				}
			}
		}
	}
}

// ReplaceChains puts, in place of each chain that n owns, what replace returns
// for it. It stops at the first error.
func (n *Node) ReplaceChains(replace func(Ref) (Ref, error)) (err error) {
	offsets := n.offsets(int(n.count))
	relink := func(stored []byte) {
		var ref Ref
		ref, err = replace(refFrom(stored))
		ref.put(stored)
	}
	for i := 0; n.Kind == Slotted && err == nil && i < n.Count(); i++ {
		if uint8(n.summaries[i]) == SpilledKey {
			relink(n.tail(i))
		}
		if end := offsets[i+1]; err == nil && end&spilledValue != 0 {
			relink(n.Bytes()[end&OffsetMask-refSize:])
		}
	}
	return err
}
