package tree

import (
	"bytes"
	"errors"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A Condition is what must be true of a key for a change to be made.
type Condition uint8

// The conditions.
const (
	Always   Condition = iota
	IfAbsent           // the key is absent
	IfEqual            // its value is Expect
	IfFirst            // its value is Expect, and it is the least key
	IfLast             // its value is Expect, and it is the greatest key
)

// A Change is one atomic write.
type Change struct {
	Key, Value []byte
	Remove     bool
	When       Condition
	Expect     []byte

	// Until, with Remove, takes the keys after Key too, up to the gap or the
	// end of Key's leaf.
	Until *entry.Gap
}

// A Result says what a change found and did.
type Result struct {
	Found, Applied bool
	Added          int // entries; negative for a removal
}

// These end an attempt, and never reach a caller.
var (
	errRetry    = errors.New("tree: a node was changed or latched")
	errNeedPath = errors.New("tree: the write goes beyond its leaf")
)

// A write is a change under way.
type write struct {
	*Change
	Result
	entry  page.Entry // what is put
	ticket wal.Ticket
	end    wal.Position // of its record in the log
}

// Apply makes a change. If it returns an error nothing has changed, unless the
// error is that of the sync that followed.
func (t *Tree) Apply(c *Change) (Result, error) {
	var w write // field by field: copying a struct that was just written stalls
	w.Change, w.entry.Key, w.entry.Value = c, c.Key, c.Value
	if !c.Remove {
		if err := t.layout.Admit(len(c.Key), len(c.Value)); err != nil {
			return Result{}, err
		}
		if t.limit > 0 {
			t.countSlots()
		}
	}
	if !c.Remove && (page.KeySpills(len(c.Key)) || page.ValueSpills(len(c.Key), len(c.Value))) {
		err := t.logged(c.Value, func(ticket wal.Ticket) (wal.Position, error) { return t.spillAndWrite(&w, ticket) })
		return w.Result, err
	}
	if t.log == nil {
		_, err := t.write(&w, wal.Ticket{})
		return w.Result, err
	}
	err := t.logged(c.Value, func(ticket wal.Ticket) (wal.Position, error) { return t.write(&w, ticket) })
	return w.Result, err
}

// logged runs a write between the steps that the log, if there is one, takes
// outside the gate.
func (t *Tree) logged(value []byte, write func(wal.Ticket) (wal.Position, error)) error {
	if t.log == nil {
		_, err := write(wal.Ticket{})
		return err
	}
	for checkpoints := int64(-1); ; {
		ticket, err := t.log.Admit(value)
		if err != nil {
			return err
		}
		end, err := write(ticket)
		t.log.Done(ticket)
		switch {
		case err == nil:
			return t.log.Await(end)
		case errors.Is(err, wal.ErrRetry):
		case errors.Is(err, fault.ErrFull):
			before := checkpoints
			if checkpoints = t.log.Reclaim(); checkpoints == before {
				return err
			}
		default:
			return err
		}
	}
}

// spillAndWrite builds the entry's chains outside the gate, since that can take
// many milliseconds.
func (t *Tree) spillAndWrite(w *write, ticket wal.Ticket) (end wal.Position, err error) {
	t.spilling.RLock()
	defer t.spilling.RUnlock()
	e := &w.entry
	e.KeyRef, e.ValueRef, err = page.Ref{}, page.Ref{}, t.Err()
	if err == nil && page.KeySpills(len(e.Key)) {
		e.KeyRef, err = t.writeChain(e.Key, false)
	}
	if err == nil && page.ValueSpills(len(e.Key), len(e.Value)) {
		e.ValueRef, err = t.writeChain(e.Value, false)
	}
	if err == nil {
		end, err = t.write(w, ticket)
	}
	if !w.Applied {
		t.free(e.KeyRef.Head)
		t.free(e.ValueRef.Head)
	}
	return end, err
}

// write makes attempts, inside the gate, until one is not disturbed.
func (t *Tree) write(w *write, ticket wal.Ticket) (wal.Position, error) {
	w.ticket = ticket
	counter := t.enter()
	// A chain is born when it is linked, or a checkpoint since would miss it.
	if head := w.entry.KeyRef.Head; head != 0 {
		t.node(head).Birth = t.arena.Generation()
	}
	if head := w.entry.ValueRef.Head; head != 0 {
		t.node(head).Birth = t.arena.Generation()
	}
	var borrowed *path
	p := t.path()
	err := t.attempt(w, p)
	for tries := 0; err == errRetry || err == errNeedPath; tries++ { //nolint:errorlint // never wrapped
		if err == errNeedPath && p == nil { //nolint:errorlint // never wrapped
			borrowed = paths.Get().(*path)
			p = borrowed
		}
		backOff(tries)
		err = t.attempt(w, p)
	}
	if borrowed != nil {
		paths.Put(borrowed)
	}
	t.leave(counter, w.Added)
	return w.end, err
}

// attempt reads optimistically, and lets taking the latch validate what it read.
func (t *Tree) attempt(w *write, p *path) error {
	if t.Root() == 0 {
		return t.plant(w)
	}
	if w.When == Always && !w.Remove && t.last.Load() != 0 {
		if done, err := t.tryAppend(w); done {
			return err
		}
	}
	at, holds := t.locate(w, p)
	if w.Found = at.Found; !holds {
		if !t.Valid(at.Leaf, at.Version) {
			return errRetry
		}
		return nil
	}
	end := at.Index
	if at.Found {
		end++
		if w.Until != nil {
			to := t.targetOf(w.Until)
			end = max(end, to.below(t.search(at.Leaf, to)))
		}
	} else if t.counted && t.length >= maxCounted {
		return errTooMany
	}
	if t.isFrozen(at.Leaf) {
		if p == nil {
			return errNeedPath
		}
		if !t.Valid(at.Leaf, at.Version) {
			return errRetry
		}
		if err := t.thaw(p, w.Remove); err != nil {
			return err
		}
		at.Leaf, at.Version = p.steps[0].node, p.steps[0].version
	}
	if !t.latch(at.Leaf, at.Version) {
		return errRetry
	}
	if w.Remove && t.keepsEnough(at.Leaf, at.Index, end) ||
		!w.Remove && at.Leaf.Accepts(at.Index, at.Found, &w.entry) {
		if err := t.editLeaf(w, at, end); err != nil {
			return err
		}
		t.recount(p, 1, w.Added)
		return nil
	}
	if p == nil {
		t.unlatch(at.Leaf, at.Version)
		return errNeedPath
	}
	return t.restructure(w, p, at.Index, end)
}

// plant gives a tree with no root an empty leaf, if the write needs one.
func (t *Tree) plant(w *write) error {
	if err := t.Err(); err != nil || w.Remove || w.When >= IfEqual {
		w.Found = false
		return err
	}
	slot, n, err := t.take(false)
	if err != nil {
		return err
	}
	t.layout.Format(n, 0)
	if !t.root.CompareAndSwap(0, uint32(slot)) {
		t.free(slot)
	}
	return errRetry
}

// locate finds the write's key, and reports whether there is anything to do.
func (t *Tree) locate(w *write, p *path) (at Place, holds bool) {
	if w.When < IfFirst {
		at.Leaf, at.Version, at.Index, at.Found = t.find(w.Key, p)
	} else {
		at = t.locateEnd(w, p)
	}
	switch {
	case w.When == Always:
		return at, at.Found || !w.Remove
	case w.When == IfAbsent:
		return at, !at.Found && !w.Remove
	case !at.Found:
		return at, false
	}
	value, ref := at.Leaf.Value(at.Index)
	if ref.Head != 0 {
		return at, int(ref.Len) == len(w.Expect) && ref.Compare(t.table, w.Expect) == 0
	}
	return at, bytes.Equal(value, w.Expect)
}

// locateEnd finds the write's key only if it is at its end of the tree.
func (t *Tree) locateEnd(w *write, p *path) (at Place) {
	side, end := entry.Start, 0
	if w.When == IfLast {
		side = entry.End
	}
	at.Leaf, at.Version, end = t.seek(entry.Gap{Side: side}, p)
	at.Index, at.Found = at.Leaf.Search(t.table, w.Key)
	at.Found = at.Found && at.Index == max(end-1, 0)
	return at
}

// editLeaf makes a write that fits its latched leaf, in place of the entries up
// to end, and releases the leaf.
func (t *Tree) editLeaf(w *write, at Place, end int) error {
	if err := t.record(w, at.Leaf, at.Index, end); err != nil {
		t.unlatch(at.Leaf, at.Version)
		return err
	}
	if end > at.Index {
		t.retireChains(at.Leaf, at.Index, end)
	}
	yield()
	if w.Remove {
		at.Leaf.Remove(at.Index, end)
	} else {
		at.Leaf.Put(at.Index, at.Found, &w.entry)
	}
	at.Leaf.Publish(at.Version)
	return nil
}

// record commits to a write that replaces the leaf's entries from i up to j. It
// is the last step that can fail, and comes before any that can be seen.
func (t *Tree) record(w *write, leaf *page.Node, i, j int) (err error) {
	switch {
	case t.log == nil:
	case !w.Remove:
		w.end, err = t.log.Put(t.id, w.Key, w.Value, w.ticket)
	case j == i+1:
		w.end, err = t.log.Delete(t.id, w.Key)
	default:
		w.end, err = t.log.DeleteRange(t.id, w.Key, leaf.Key(t.table, j-1, nil))
	}
	if err != nil {
		return err
	}
	w.Applied, w.Added = true, i-j
	if !w.Remove {
		w.Added++
	}
	return nil
}

// DeleteRange removes the entries between two gaps, a leaf at a time, and
// returns how many it removed.
func (t *Tree) DeleteRange(lo, hi entry.Gap) (removed int, err error) {
	defer RecoverClosed(&err)
	var w Walker
	w.Start(t, lo, hi, false, true)
	for w.Fill(0, 1); w.Len > 0; w.Fill(1, 1) {
		result, err := t.Apply(&Change{Key: w.Key(0), Remove: true, Until: &hi})
		if removed -= result.Added; err != nil {
			return removed, err
		}
	}
	return removed, nil
}

// RecoverClosed, deferred by a write that also reads, turns the panic of a read
// that meets Close into the write's error.
func RecoverClosed(err *error) {
	if cause := recover(); cause != nil {
		closed, ok := cause.(error)
		if !ok || !errors.Is(closed, fault.ErrClosed) {
			panic(cause)
		}
		*err = closed
	}
}
