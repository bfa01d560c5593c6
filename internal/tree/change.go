package tree

import (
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

	Bulk *Bulk // if set, the caller awaits it
}

// A Result says what a change found and did.
type Result struct {
	Found, Applied bool
	Added          int // entries; negative for a removal
}

// errRetry ends an attempt, and never reaches a caller.
var errRetry = errors.New("tree: a node was changed or latched")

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
	if c.When == Always && c.Until == nil {
		if found, done := t.shortCut(c); done {
			return resultOf(c, found), nil
		}
	}
	return t.ApplyInFull(c)
}

func resultOf(c *Change, found bool) Result {
	switch {
	case c.Remove && found:
		return Result{Found: true, Applied: true, Added: -1}
	case c.Remove:
		return Result{}
	case found:
		return Result{Found: true, Applied: true}
	}
	return Result{Applied: true, Added: 1}
}

// ApplyInFull is Apply for a change that has tried its short cut.
func (t *Tree) ApplyInFull(c *Change) (Result, error) {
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
	spills := !c.Remove && (page.KeySpills(len(c.Key)) || page.ValueSpills(len(c.Key), len(c.Value)))
	end, err := t.logged(c.Value, func(ticket wal.Ticket) (wal.Position, error) {
		if spills {
			return t.spillAndWrite(&w, ticket)
		}
		return t.write(&w, ticket)
	})
	if c.Bulk != nil {
		c.Bulk.end = max(c.Bulk.end, end)
		return w.Result, err
	}
	return w.Result, t.await(end, err)
}

// logged runs a write through the log, if there is one, and returns where its record ends.
func (t *Tree) logged(value []byte, write func(wal.Ticket) (wal.Position, error)) (wal.Position, error) {
	if t.log == nil {
		return write(wal.Ticket{})
	}
	return t.log.Write(value, write)
}

// await follows logged, and waits until the write is as durable as the log promises.
func (t *Tree) await(end wal.Position, err error) error {
	if err != nil || t.log == nil {
		return err
	}
	return t.log.Await(end)
}

// A Bulk is changes that share one wait for the disk.
type Bulk struct{ end wal.Position }

// AwaitsWrites reports whether a change waits for the disk, unless it has a Bulk.
func (t *Tree) AwaitsWrites() bool { return t.log != nil && t.log.SyncsAlways() }

// Await, deferred, waits for a bulk's changes, and adds any failure to err.
func (t *Tree) Await(b *Bulk, err *error) {
	if failure := t.await(b.end, nil); failure != nil && !errors.Is(*err, failure) {
		*err = errors.Join(*err, failure)
	}
}

// spillAndWrite builds the entry's chains outside the gate, since that can take
// many milliseconds.
func (t *Tree) spillAndWrite(w *write, ticket wal.Ticket) (end wal.Position, err error) {
	t.spilling.RLock()
	defer t.spilling.RUnlock()
	if !t.shared {
		t.spilled = true
	}
	e := &w.entry
	e.KeyRef, e.ValueRef, err = page.Ref{}, page.Ref{}, t.Err()
	pastLimit := t.mayBorrow(w)
	if err == nil && page.KeySpills(len(e.Key)) {
		e.KeyRef, err = t.writeChain(e.Key, pastLimit)
	}
	if err == nil && page.ValueSpills(len(e.Key), len(e.Value)) {
		e.ValueRef, err = t.writeChain(e.Value, pastLimit)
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
	p := t.path()
	if p == nil {
		p = paths.Get().(*path)
		defer p.release()
	}
	err := t.attempt(w, p)
	for tries := 0; err == errRetry; tries++ { //nolint:errorlint // never wrapped
		backOff(tries)
		err = t.attempt(w, p)
	}
	t.leave(counter, w.Added)
	return w.end, err
}

// DeleteRange removes the entries between two gaps, a leaf at a time, and
// returns how many it removed.
func (t *Tree) DeleteRange(lo, hi entry.Gap) (removed int, err error) {
	var bulk Bulk
	defer t.Await(&bulk, &err)
	defer RecoverClosed(&err)
	var w Walker
	w.Start(t, lo, hi, false, true)
	for w.Fill(0, 1); w.Len > 0; w.Fill(1, 1) {
		result, err := t.Apply(&Change{Key: w.Key(0), Remove: true, Until: &hi, Bulk: &bulk})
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
