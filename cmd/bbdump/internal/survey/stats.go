package survey

import (
	"fmt"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/page"
)

// A Map is the measure of one map's sound slots.
type Map struct {
	Name          string  `json:"name"`
	Key           string  `json:"key"`
	Value         string  `json:"value"`
	Layout        string  `json:"layout"`
	Entries       int64   `json:"entries"`
	Listed        int64   `json:"listedEntries"` // more than Entries after damage
	Height        int     `json:"height"`
	Bytes         int64   `json:"bytes"`
	BytesPerEntry float64 `json:"bytesPerEntry"`
	Levels        []Level `json:"levels"` // the leaves first
	Overflow      Chains  `json:"overflow"`
}

// A Level is the measure of the nodes at one height.
type Level struct {
	Level       int     `json:"level"`
	Nodes       int64   `json:"nodes"`
	Entries     int64   `json:"entries"` // edges, in a branch
	Fill        float64 `json:"fill"`    // the mean, from 0 to 1
	UnusedBytes int64   `json:"unusedBytes"`
	PrefixSaved int64   `json:"prefixSavedBytes"`
	Ties        int64   `json:"summaryTies"`
	// Histogram counts the nodes by their fill, in equal steps from empty to full.
	Histogram [20]int64 `json:"fillHistogram"`
}

// Chains is the measure of a map's overflow chains.
type Chains struct {
	Chains int64 `json:"chains"`
	Slots  int64 `json:"slots"`
	Bytes  int64 `json:"bytes"` // of the keys and values in them
}

func newMap(l store.Listing) *Map {
	codecs := show.CodecsNamed(l.Key, l.Value)
	return &Map{Name: l.Name, Key: codecs.Key.String(), Value: codecs.Value.String(), Layout: l.Layout.String(), Listed: l.Entries, Levels: []Level{}}
}

func (m *Map) addNode(n *page.Node) {
	for len(m.Levels) <= int(n.Level) {
		m.Levels = append(m.Levels, Level{Level: len(m.Levels)})
	}
	level, fill, count := &m.Levels[n.Level], n.Fill(), int64(n.Count())
	level.Nodes++
	level.Entries += count
	level.Fill += fill
	level.UnusedBytes += int64(page.Size - n.Used())
	level.Histogram[min(int(fill*float64(len(level.Histogram))), len(level.Histogram)-1)]++
	if n.Kind == page.Slotted {
		keys := count - min(int64(n.Level), 1) // a branch's first is not stored
		level.PrefixSaved += int64(len(n.Prefix())) * max(keys-1, 0)
		level.Ties += int64(n.Ties())
	}
}

func (m *Map) addChain(ref page.Ref) {
	m.Overflow.Chains++
	m.Overflow.Slots += int64(ref.Slots())
	m.Overflow.Bytes += int64(ref.Len)
}

// finish turns sums into means.
func (m *Map) finish() {
	slots := m.Overflow.Slots
	for i := range m.Levels {
		level := &m.Levels[i]
		level.Fill /= float64(max(level.Nodes, 1))
		slots += level.Nodes
	}
	if m.Height = len(m.Levels); m.Height > 0 {
		m.Entries = m.Levels[0].Entries
	}
	m.Bytes = slots * page.Size
	m.BytesPerEntry = show.Ratio(m.Bytes, m.Entries)
}

// Counted says how many entries the map has, and how many it should.
func (m *Map) Counted() string {
	if m.Entries != m.Listed {
		return fmt.Sprintf("%s of %s", show.Count(m.Entries), show.Some(m.Listed, "entry"))
	}
	return show.Some(m.Entries, "entry")
}

func (c Chains) String() string {
	return fmt.Sprintf("%s in %s, of %s", show.Size(c.Bytes), show.Some(c.Chains, "chain"), show.Some(c.Slots, "slot"))
}
