package wholestore

import (
	"math/rand/v2"
	"slices"
)

// A cell stands for a value. The zero cell is an absent key.
type cell struct{ seed, size uint32 }

func (c cell) present() bool { return c.seed != 0 }

// Every value is a slice of this noise, so making one costs nothing.
var noise = func() []byte {
	b := make([]byte, mib+maxValue)
	must(rand.NewChaCha8([32]byte{}).Read(b))
	return b
}()

func (c cell) bytes() []byte { return noise[c.seed%mib:][:c.size] }

// Keys are numbers, which each map spells in its own way. The first map has many,
// since it takes so many of its small pairs to weigh anything.
const (
	manyKeys = 1 << 24
	fewKeys  = 1 << 20
)

// keyBytes is about what a key adds to an entry.
const keyBytes = 16

// A model is what the store should hold. It has no pointers, so that it can lie
// in the journal, and writers of different keys share no memory.
type model struct {
	exists [tableCount]bool
	ends   [tableCount]uint32 // no key at or above these is present
	many   [manyKeys]cell
	few    [tableCount - 1][fewKeys]cell
}

// keySpace returns a cell for each key that a map can have.
func (m *model) keySpace(table int) []cell {
	if table == 0 {
		return m.many[:]
	}
	return m.few[table-1][:]
}

func (m *model) cells(table int) []cell { return m.keySpace(table)[:m.ends[table]] }

// extend must be called before keys below end are written.
func (m *model) extend(table int, end uint32) { m.ends[table] = max(m.ends[table], end) }

// trim lowers a map's end to just above its greatest key, and returns it.
func (m *model) trim(table int) uint32 {
	cells := m.cells(table)
	for len(cells) > 0 && !cells[len(cells)-1].present() {
		cells = cells[:len(cells)-1]
	}
	m.ends[table] = uint32(len(cells))
	return m.ends[table]
}

func (m *model) copyTable(from *model, table int) {
	m.extend(table, from.ends[table])
	copy(m.cells(table), from.keySpace(table))
}

func (m *model) clone() (tables [tableCount][]cell) {
	for table := range tables {
		tables[table] = slices.Clone(m.cells(table))
	}
	return tables
}

// weight returns about the bytes of the keys and values.
func (m *model) weight() (bytes int64) {
	for table := range tableCount {
		for _, c := range m.cells(table) {
			if c.present() {
				bytes += keyBytes + int64(c.size)
			}
		}
	}
	return bytes
}
