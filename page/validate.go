package page

import (
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/internal/entry"
)

// ValidateVersion checks that a slot read from a file is live and unlatched.
func (n *Node) ValidateVersion() error {
	if v := n.version; v&stateMask != live || v < OneChange || v > maxVersion {
		return fmt.Errorf("version word %#x is not that of a live slot", v)
	}
	return nil
}

// Validate checks that n is a well-formed node of a map with that layout, so
// that editing it is safe. The order of slotted keys is left to the caller,
// since it takes their chains.
func (n *Node) Validate(layout Layout, level int) error {
	layout = layout.AtLevel(level)
	switch {
	case n.Layout() != layout || n.valuesAt != layout.valuesAt():
		return fmt.Errorf("the layout is %v, not %v", n.Layout(), layout)
	case int(n.Level) != level || level >= MaxLevels:
		return fmt.Errorf("the level is %d, not %d", n.Level, level)
	case int(n.count) > layout.capacity():
		return fmt.Errorf("%d entries, where %d fit", n.count, layout.capacity())
	case level > 0 && n.count == 0:
		return errors.New("the branch has no edge")
	case layout.Kind == Fixed && n.prefixLen != layout.placeMask(level):
		return fmt.Errorf("the mask of places is %#x", n.prefixLen)
	case layout.Kind == Fixed:
		return n.validateFixed()
	case level > 0 && n.summaries[0] != least:
		return errFirstEdge
	}
	return n.validateSlotted()
}

var errFirstEdge = errors.New("the branch's first edge has a separator")

// validateFixed finds the places distinct by finding their keys ascending.
func (n *Node) validateFixed() error {
	keys, mask := n.keys()[:n.count], n.placeMask()
	if n.Level > 0 && keys[0] != least {
		return errFirstEdge
	}
	var previous, bits int64
	for i, summary := range n.fixed().summaries[:len(keys)] {
		place := int(summary & mask)
		if mask == 0 {
			place = i
		}
		if place >= len(keys) {
			return fmt.Errorf("entry %d has place %d of %d", i, place, len(keys))
		}
		word := keys[place]
		if i > 0 && word <= previous {
			return fmt.Errorf("key %d is not above the one before", i)
		}
		if summary&^mask != n.summarizeWord(word) {
			return fmt.Errorf("summary %d is not that of its key", i)
		}
		previous, bits = word, bits|(word^least)
	}
	if bits<<(8*n.keyWidth) != 0 {
		return fmt.Errorf("a key is wider than %d bytes", n.keyWidth)
	}
	return nil
}

func (n *Node) validateSlotted() error {
	count := n.Count()
	offsets := n.offsets(count)
	if n.prefixLen > maxPrefix || int(offsets[0]) != slottedOverhead+EntryOverhead*count+int(n.prefixLen) {
		return fmt.Errorf("a prefix of %d bytes does not end at byte %d", n.prefixLen, offsets[0])
	}
	for i := range count {
		if err := n.validateCell(i, int(offsets[i]&^spilledValue), int(offsets[i+1]&^spilledValue)); err != nil {
			return fmt.Errorf("entry %d: %w", i, err)
		}
	}
	return nil
}

func (n *Node) validateCell(i, start, end int) error {
	summary := n.summaries[i]
	suffixLen, valueLen := int(uint8(summary)), end-start-tailLen(summary)
	keyLen := int(n.prefixLen) + suffixLen
	if end > Size || valueLen < 0 {
		return fmt.Errorf("its cell runs from byte %d to %d", start, end)
	}
	if suffixLen == SpilledKey {
		ref := refFrom(n.tail(i))
		if ref.Head == 0 || ref.Len > entry.MaxKey || !KeySpills(int(ref.Len)) {
			return fmt.Errorf("a spilled key of %d bytes at slot %d", ref.Len, ref.Head)
		}
	} else if KeySpills(keyLen) || suffixLen < SummaryBytes && (summary^least)&^0xff<<(8*suffixLen) != 0 {
		return fmt.Errorf("summary %#x does not fit a key of %d bytes", uint64(summary^least), keyLen)
	}
	spilled := n.offsets(int(n.count))[i+1]&spilledValue != 0
	_, ref := n.slottedValue(i)
	switch {
	case n.Level > 0 && (spilled || valueLen != EdgeSize):
		return errors.New("its value is not an edge")
	case spilled && (valueLen != refSize || ref.Head == 0 || ref.Len == 0 || ref.Len > entry.MaxValue):
		return fmt.Errorf("a spilled value of %d bytes at slot %d", ref.Len, ref.Head)
	case ValueSpills(keyLen, valueLen):
		return fmt.Errorf("a value of %d bytes is too long to be inline", valueLen)
	}
	return nil
}

// MatchesKey reports whether the prefix and summary of slotted entry i are
// those of key, as read from its chain.
func (n *Node) MatchesKey(i int, key []byte) bool {
	prefix := n.Prefix()
	return SharedLen(prefix, key) == len(prefix) && n.summaries[i&63] == summarize(key[len(prefix):], KeySpills(len(key)))
}
