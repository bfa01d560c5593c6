package packfile

import (
	"bytes"
	"errors"
	"fmt"
	"sync/atomic"
)

// A claim is what the footer or a verified branch says about a block. Nothing
// in the block is believed until it has been held against that.
type claim struct {
	level, index int    // the block is the index-th of its level
	from         int    // where its subtree starts: the file has no gaps or overlaps
	start, end   int    // the block itself
	first        []byte // its first key
	limit        []byte // above all its keys, unless it is the last of its level
}

var (
	errKeyColumns = errors.New("its key columns do not fit it")
	errKeyOrder   = errors.New("its keys are out of order")
	errSummaries  = errors.New("its summaries are not those of its keys")
	errChildren   = errors.New("its children do not fill the space before it")
)

// A verifier has the space for the keys of one path down the tree.
type verifier struct {
	*File
	firsts, limits [maxHeight][]byte
	last           []byte
}

func (f *File) rootClaim() claim {
	return claim{level: heightFor(f.entries) - 1, from: preambleSize, start: f.footerFrom - f.rootSize, end: f.footerFrom, first: f.firstKey}
}

func (f *File) blockOf(c claim) block { return block{spotOf(f.data).plus(c.start)} }

// childClaim returns what the verified branch c says about a slot.
func (v *verifier) childClaim(c claim, slot int) claim {
	b := v.blockOf(c)
	child := claim{level: c.level - 1, index: c.index<<slotBits | slot, from: c.from, limit: c.limit}
	child.start, child.end = v.childBounds(c, slot)
	if slot > 0 {
		_, child.from = v.childBounds(c, slot-1)
	}
	child.first = v.keyAt(v.firsts[c.level], b, c.first, slot)
	v.firsts[c.level] = child.first
	if slot+1 < b.slots() {
		child.limit = v.keyAt(v.limits[c.level], b, c.first, slot+1)
		v.limits[c.level] = child.limit
	}
	return child
}

func (f *File) childBounds(c claim, slot int) (start, end int) {
	b := f.blockOf(c)
	p := f.payload(b).pair(slot, b.childWidth())
	start = c.start - int(p.distance)
	return start, start + int(p.length)
}

// verify holds one block against its claim.
func (v *verifier) verify(c claim) error {
	err := v.findDamage(c)
	if err == nil {
		return nil
	}
	kind := "leaf"
	if c.level > 0 {
		kind = "branch"
	}
	return corrupt("%s at byte %d: %v", kind, c.start, err)
}

func (v *verifier) findDamage(c claim) error {
	if c.end-c.start < minBlockSize || c.start < c.from {
		return errors.New("it is too short")
	}
	checked := c.start
	if c.level == 0 {
		checked = c.from // the heap too
	}
	if err := v.fetch(checked-checksumSize, c.end); err != nil {
		return fmt.Errorf("it cannot be read: %w", err)
	}
	if !checksumHolds(v.data, checked, c.end) {
		return errors.New("wrong checksum")
	}
	b, size := v.blockOf(c), c.end-c.start-checksumSize
	slotsLeft := slotsAt(c.level, v.entries) - c.index<<slotBits
	if want := min(slotsLeft, fanOut); b.slots() != want {
		return fmt.Errorf("it has %d slots, not %d", b.slots(), want)
	}
	if err := v.verifyKeys(b, size, c.first); err != nil {
		return err
	}
	if slotsLeft > fanOut && bytes.Compare(v.last, c.limit) >= 0 {
		return errKeyOrder
	}
	keysEnd := v.keysEnd(b)
	if c.level > 0 {
		return v.verifyChildren(c, size-keysEnd)
	}
	var heapSize uint64
	if hasHeap(v.fields) {
		size -= heapSizeSize
		heapSize = b.plus(size).narrow(0, heapSizeSize)
	}
	if heapSize != uint64(c.start-c.from) {
		return errors.New("its heap does not fill the space before it")
	}
	return v.verifyColumns(b, column{b.plus(keysEnd)}, size-keysEnd, c.start-c.from)
}

// verifyKeys leaves the block's last key in v.last.
func (v *verifier) verifyKeys(b block, size int, first []byte) (err error) {
	if !v.wordKeys {
		v.last, err = frontBlock{b}.verify(size, append(v.last[:0], first...), v.types.KeyWidth)
	} else if err = (wordBlock{b}).verify(size, first); err == nil {
		v.last = v.keyAt(v.last, b, first, b.slots()-1)
	}
	return err
}

func (v *verifier) verifyChildren(c claim, size int) error {
	b := v.blockOf(c)
	if b.childWidth() > maxPairWidth || b.slots()*b.childWidth() != size {
		return errChildren
	}
	children, room := v.payload(b), uint64(c.start-c.from)
	for slot := range b.slots() {
		p := children.pair(slot, b.childWidth())
		if p.distance > room || p.length > p.distance {
			return errChildren
		}
		room = p.distance - p.length
	}
	if room != 0 {
		return errChildren
	}
	return nil
}

// visitBlocks verifies every block that is not under a damaged one, parents
// first, until visit returns false.
func (f *File) visitBlocks(visit func(claim, error) bool) {
	if f.entries > 0 {
		(&verifier{File: f}).visit(f.rootClaim(), visit)
	}
}

func (v *verifier) visit(c claim, visit func(claim, error) bool) bool {
	err := v.verify(c)
	if v.Closed() || !visit(c, err) {
		return false
	}
	if err == nil && c.level > 0 {
		for slot := range v.blockOf(c).slots() {
			if !v.visit(v.childClaim(c, slot), visit) {
				return false
			}
		}
	}
	return true
}

func (f *File) verifyAll() (damage error) {
	f.visitBlocks(func(_ claim, err error) bool {
		damage = err
		return err == nil
	})
	if damage == nil && !f.Closed() {
		f.trusted.Store(true)
	}
	return damage
}

// A ledger has a bit for each block of a lazy file, set once it is verified.
type ledger struct {
	levels     [maxHeight][]atomic.Uint32
	unverified atomic.Int64
}

func (l *ledger) init(entries int) {
	for level := range heightFor(entries) {
		blocks := slotsAt(level+1, entries)
		l.levels[level] = make([]atomic.Uint32, (blocks+31)/32)
		l.unverified.Add(int64(blocks))
	}
}

func (l *ledger) bit(level, index int) (*atomic.Uint32, uint32) {
	return &l.levels[level][index>>5], 1 << (index & 31)
}

func (l *ledger) has(level, index int) bool {
	word, bit := l.bit(level, index)
	return word.Load()&bit != 0
}

// add reports whether the block was the last to be verified.
func (l *ledger) add(level, index int) bool {
	word, bit := l.bit(level, index)
	return word.Or(bit)&bit == 0 && l.unverified.Add(-1) == 0
}

// mustTrust comes before any use of the index-th block of a level.
func (f *File) mustTrust(level, index int) {
	if !f.trusted.Load() {
		f.verifyOnce(level, index)
	}
}

// verifyOnce verifies a block and those above it, where that is still to do.
func (f *File) verifyOnce(level, index int) {
	f.mustBeOpen() // or index may have come from zeros
	if f.ledger.has(level, index) {
		return
	}
	err := f.guarded(func() error {
		v := verifier{File: f}
		for c := f.rootClaim(); !f.Closed(); {
			if !f.ledger.has(c.level, c.index) {
				if err := v.verify(c); err != nil {
					return err
				}
				if f.ledger.add(c.level, c.index) {
					f.trusted.Store(true)
				}
			}
			if c.level == level {
				break
			}
			c = v.childClaim(c, index>>((c.level-1-level)*slotBits)%fanOut)
		}
		return nil
	})
	if err != nil {
		panic(err)
	}
}
