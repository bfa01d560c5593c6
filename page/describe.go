package page

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
)

// This file explains slots to people and their tools. The engine needs none of it.

// Sealed reports whether n is a slot as Seal left it for that place in a file.
func (n *Node) Sealed(slot arena.Slot) bool {
	return n.ValidateVersion() == nil && n.Checksum(slot) == n.Link
}

// WellFormed reports whether n is a valid node of the layout and level that it claims.
func (n *Node) WellFormed() bool {
	layout := n.Layout()
	known := layout == LayoutFor(-1, -1) || layout == LayoutFor(int(n.keyWidth), int(n.valueWidth))
	return known && n.Validate(layout, int(n.Level)) == nil
}

// Fill returns how full a valid node is, from 0 to 1: by its bytes or by its
// count, whichever runs out first.
func (n *Node) Fill() float64 {
	byCount := float64(n.count) / float64(n.Layout().capacity())
	return max(byCount, float64(n.Used())/Size)
}

// Ties returns how many keys of a valid node share their summary's bytes with a
// neighbour, so that a search must read more of them.
func (n *Node) Ties() (ties int) {
	inRun, narrow := false, &n.fixed().summaries
	for i := 1; i < n.Count(); i++ {
		tied := narrow[i-1]^narrow[i] <= n.placeMask()
		if n.Kind == Slotted {
			before, this := n.summaries[i-1], n.summaries[i]
			tied = before>>8 == this>>8 && uint8(before) > SummaryBytes
		}
		if tied && !inRun {
			ties++
		}
		if inRun = tied; tied {
			ties++
		}
	}
	return ties
}

// Slots returns how many slots the chain takes.
func (r Ref) Slots() int { return int((int64(r.Len) + bodySize - 1) / bodySize) }

// A Part says what a region of a slot is for.
type Part string

// The parts that a slot may have, besides the fields of its header.
const (
	SummaryPart Part = "summary"
	KeyPart     Part = "key"
	OffsetPart  Part = "offset"
	PrefixPart  Part = "prefix"
	TailPart    Part = "tail"
	ValuePart   Part = "value"
	EdgePart    Part = "edge"
	DataPart    Part = "data"
	UnusedPart  Part = "unused"
)

// A Region is a run of a slot's bytes with one meaning.
type Region struct {
	From, To int
	Part     Part
	Entry    int    // the entry that it belongs to, or -1
	Note     string // what it says, unless that takes the map's codecs
}

// Describe divides any slot into regions, in order and without gaps. The body
// of a node that is not well formed is one DataPart.
func (n *Node) Describe() []Region {
	d := &describer{Node: n}
	d.header()
	switch {
	case !n.WellFormed():
		d.add(bodySize, DataPart, -1, "")
	case n.Kind == Fixed:
		d.fixed()
	default:
		d.slotted()
	}
	d.add(Size-d.at, UnusedPart, -1, "")
	return d.regions
}

type describer struct {
	*Node
	regions []Region
	at      int
}

func (d *describer) add(size int, part Part, entry int, note string) {
	if size > 0 {
		d.regions = append(d.regions, Region{d.at, d.at + size, part, entry, note})
		d.at += size
	}
}

func (d *describer) field(size uintptr, part Part, note string) { d.add(int(size), part, -1, note) }

func (d *describer) number(size uintptr, part Part) {
	var b [8]byte
	copy(b[:], d.span(d.at, d.at+int(size)))
	d.field(size, part, fmt.Sprint(binary.LittleEndian.Uint64(b[:])))
}

func (d *describer) header() {
	state := [...]string{latched: "latched", live: "live", obsolete: "obsolete", stateMask: "invalid"}[d.version&stateMask]
	if d.version == 0 {
		state = "never used"
	}
	d.field(unsafe.Sizeof(d.version), "version", fmt.Sprintf("%d, %s", d.version/OneChange, state))
	d.number(unsafe.Sizeof(d.Birth), "birth")
	d.field(unsafe.Sizeof(d.Link), "checksum", fmt.Sprintf("%08x", d.Link))
	d.number(unsafe.Sizeof(d.Owner), "map id")
	d.field(unsafe.Sizeof(d.Kind), "kind", d.Kind.String())
	d.number(unsafe.Sizeof(d.Level), "level")
	d.number(unsafe.Sizeof(d.count), "count")
	if d.Kind == Fixed {
		d.number(unsafe.Sizeof(d.prefixLen), "place mask")
	} else {
		d.number(unsafe.Sizeof(d.prefixLen), "prefix length")
	}
	if d.Kind == Overflow {
		d.number(HeaderSize-nextAt, "next slot")
		return
	}
	d.number(unsafe.Sizeof(d.keyWidth), "key width")
	d.number(unsafe.Sizeof(d.valueWidth), "value width")
	d.number(unsafe.Sizeof(d.valuesAt), "values at")
}

func (d *describer) fixed() {
	d.number(unsafe.Sizeof(fixedNode{}.base), "base")
	d.number(unsafe.Sizeof(fixedNode{}.scale), "scale")
	entries := make([]int, d.Count()) // by place
	for i := range entries {
		entries[d.place(i)] = i
		d.add(2, SummaryPart, i, fmt.Sprintf("place %d", d.place(i)))
	}
	d.add(int(d.keysAt())-d.at, UnusedPart, -1, "")
	for _, i := range entries {
		d.add(8, KeyPart, i, "")
	}
	d.add(int(d.valuesAt)-d.at, UnusedPart, -1, "")
	for _, i := range entries {
		d.value(i, int(d.valueWidth))
	}
}

func (d *describer) slotted() {
	for i := range d.Count() {
		d.add(8, SummaryPart, i, "")
	}
	count := d.Count()
	for i, offset := range d.offsets(count)[:count+1] {
		d.add(2, OffsetPart, i, fmt.Sprintf("%#03x", offset&OffsetMask))
	}
	d.add(int(d.prefixLen), PrefixPart, -1, "")
	for i := range count {
		d.add(len(d.tail(i)), TailPart, i, d.KeyRef(i).note())
		d.value(i, int(d.offsets(count)[i+1]&OffsetMask)-d.at)
	}
}

func (d *describer) value(i, size int) {
	if d.Level > 0 {
		d.add(size, EdgePart, i, fmt.Sprintf("slot %d", d.Edge(i).Child))
		return
	}
	_, ref := d.Value(i)
	d.add(size, ValuePart, i, ref.note())
}

func (r Ref) note() string {
	if r.Head == 0 {
		return ""
	}
	return fmt.Sprintf("%d bytes in the chain at slot %d", r.Len, r.Head)
}
