package page

import (
	"fmt"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
)

// A Layout is the form of a map's nodes, chosen once from its codecs.
type Layout struct {
	Kind                 Kind
	KeyWidth, ValueWidth uint8 // of the fixed layout
}

// maxFixedValue keeps six entries in a fixed leaf.
const maxFixedValue = 128

// LayoutFor chooses the layout for encodings of these widths; -1 is variable.
func LayoutFor(keyWidth, valueWidth int) Layout {
	if 0 <= keyWidth && keyWidth <= 8 && 0 <= valueWidth && valueWidth <= maxFixedValue {
		return Layout{Fixed, uint8(keyWidth), uint8(valueWidth)}
	}
	return Layout{Kind: Slotted}
}

// Layout returns the layout that n's header claims.
func (n *Node) Layout() Layout { return Layout{n.Kind, n.keyWidth, n.valueWidth} }

// AtLevel returns the layout of a map's nodes at that level.
func (l Layout) AtLevel(level int) Layout {
	if level > 0 && l.Kind == Fixed {
		return Layout{Fixed, l.KeyWidth, EdgeSize}
	}
	return l
}

func (l Layout) String() string {
	if l.Kind == Fixed {
		return fmt.Sprintf("fixed %d+%d", l.KeyWidth, l.ValueWidth)
	}
	return l.Kind.String()
}

func (k Kind) String() string {
	switch k {
	case Fixed:
		return "fixed"
	case Slotted:
		return "slotted"
	case Overflow:
		return "overflow"
	}
	return fmt.Sprintf("kind %d", uint8(k))
}

// Admit refuses an entry that a map with this layout cannot hold.
func (l Layout) Admit(keyLen, valueLen int) error {
	if l.Kind == Fixed && (keyLen != int(l.KeyWidth) || valueLen != int(l.ValueWidth)) {
		return fmt.Errorf("%w: an entry of %d+%d bytes in a map that is %v", fault.ErrType, keyLen, valueLen, l)
	}
	return entry.CheckSize(keyLen, valueLen)
}

// Inlines reports whether the layout admits an entry, and it needs no chain.
func (l Layout) Inlines(keyLen, valueLen int) bool {
	if l.Kind == Fixed {
		return keyLen == int(l.KeyWidth) && valueLen == int(l.ValueWidth)
	}
	return keyLen <= MaxInlineKey && keyLen+valueLen <= maxInlineEntry
}

// capacity is the most entries that a node holds.
func (l Layout) capacity() int {
	if l.Kind != Fixed {
		return Lanes
	}
	return int(fixedCapacity[l.ValueWidth])
}

// fixedUsed returns the bytes that a fixed node of count entries takes.
func (l Layout) fixedUsed(count int) int {
	return int(FixedSummariesAt) + count*(2+8+int(l.ValueWidth))
}

// Format makes n an empty node of a map with this layout.
func (l Layout) Format(n *Node, level int) {
	l = l.AtLevel(level)
	n.Kind, n.Level, n.count, n.prefixLen = l.Kind, uint8(level), 0, 0
	n.keyWidth, n.valueWidth, n.valuesAt = l.KeyWidth, l.ValueWidth, l.valuesAt()
	if l.Kind == Slotted {
		n.offsets(0)[0] = slottedOverhead
	} else {
		n.prefixLen, n.fixed().base, n.fixed().scale = l.placeMask(level), 0, 0
	}
}

func (l Layout) placeMask(level int) uint8 {
	switch {
	case level > 0:
		return 0
	case l.ValueWidth <= maxWideValue:
		return WideMask
	}
	return NarrowMask
}

func (l Layout) valuesAt() uint16 {
	if l.Kind != Fixed {
		return 0
	}
	return uint16(Size - l.capacity()*int(l.ValueWidth))
}
