package wholestore

import (
	"fmt"
	"iter"
)

type kind uint8

const (
	opSet kind = iota
	opInsert
	opSetMany
	opBatch
	opDelete
	opDeleteRange
	opDeleteFunc
	opClear
	opDrop
	opCreate
	opRestoreMap
	opRestoreStore
)

func (k kind) String() string {
	return [...]string{
		"Set", "Insert", "SetMany", "Commit", "Delete", "DeleteRange", "DeleteFunc",
		"Clear", "Drop", "OpenMap", "Map.Restore", "Store.Restore",
	}[k]
}

// bulk reports whether the call is a series of writes, which may stop part way.
func (k kind) bulk() bool {
	return k == opInsert || k == opSetMany || k == opDeleteRange || k == opDeleteFunc
}

func (k kind) puts() bool     { return k <= opBatch }
func (k kind) deletes() bool  { return opDelete <= k && k <= opDrop }
func (k kind) restores() bool { return k >= opRestoreMap }

// A region is the keys from lo to just below hi.
type region struct{ lo, hi uint32 }

func (r region) size() uint32 { return r.hi - r.lo }

// stride is a prime above the size of any region, so its multiples visit every key once.
const stride = 2654435761

// An op is one call that changes the store. It is small and has no pointers, so
// the journal can hold it. No op writes a key twice.
type op struct {
	kind  kind
	table int
	keys  region // a delete removes these; a put picks from them
	seed  uint32

	// Only for puts.
	first, count uint32 // which turns of a walk through the region
	scattered    bool
	sizes        sizes
	varied       bool // a batch that deletes too, and spans the maps
}

func (o op) String() string {
	if o.kind.puts() {
		return fmt.Sprintf("%v in %s (count %d, values of %d to %d)", o.kind, layouts[o.table].name, o.count, o.sizes.least, o.sizes.most)
	}
	return fmt.Sprintf("%v in %s (keys %d to %d)", o.kind, layouts[o.table].name, o.keys.lo, o.keys.hi)
}

// An edit is what an op does to one key.
type edit struct {
	table int
	key   uint32
	cell  cell
}

// edits yields what the op would do to the model, in order.
func (o op) edits(m *model) iter.Seq[edit] {
	return func(yield func(edit) bool) {
		switch {
		case o.kind.puts():
			for i := range o.count {
				if !yield(o.put(i)) {
					return
				}
			}
		case o.kind.deletes():
			cells := m.cells(o.table)
			for key := o.keys.lo; key < min(o.keys.hi, uint32(len(cells))); key++ {
				if cells[key].present() && o.removes(key) && !yield(edit{table: o.table, key: key}) {
					return
				}
			}
		}
	}
}

func (o op) put(i uint32) edit {
	turn := uint64(o.first + i)
	if o.scattered {
		turn *= stride
	}
	e := edit{table: o.table, key: o.keys.lo + uint32(turn%uint64(o.keys.size()))}
	h := o.hash(i)
	if o.varied {
		e.table = int(h >> 8 % tableCount)
		if h%4 == 0 {
			return e
		}
	}
	e.cell = cell{seed: h | 1, size: layouts[e.table].width}
	if e.cell.size == 0 {
		e.cell.size = o.sizes.least + o.hash(h)%(o.sizes.most-o.sizes.least+1)
	}
	return e
}

func (o op) removes(key uint32) bool {
	return o.keys.lo <= key && key < o.keys.hi && (o.kind != opDeleteFunc || o.hash(key)%4 != 0)
}

func (o op) hash(n uint32) uint32 {
	h := (uint64(o.seed)<<32 | uint64(n)) * 0x9e3779b97f4a7c15
	h ^= h >> 32
	return uint32(h * 0xbf58476d1ce4e5b9 >> 32)
}

// A demand is how much an op asks of the store.
type demand struct {
	edits, bytes int64
	// The largest part that must happen all at once.
	editsAtOnce, bytesAtOnce int64
}

func (o op) demand(m *model) demand {
	d := demand{editsAtOnce: 1}
	for e := range o.edits(m) {
		bytes := keyBytes + int64(e.cell.size)
		d.edits++
		d.bytes += bytes
		d.bytesAtOnce = max(d.bytesAtOnce, bytes)
	}
	if o.kind == opBatch {
		d.editsAtOnce = d.edits
		d.bytesAtOnce = d.bytes
	}
	return d
}

// apply makes the op's first n edits. It may be repeated, if a kill cut it short.
func (o op) apply(m *model, n int64) {
	for e := range o.edits(m) {
		if n == 0 {
			return
		}
		m.cells(e.table)[e.key] = e.cell
		n--
	}
}
