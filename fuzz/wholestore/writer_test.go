package wholestore

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/offheap-go/bbtree/bbtree"
)

// A writer is one goroutine's use of the store. It keeps the model in step.
type writer struct {
	*life
	id     int
	random *rand.Rand
	spent  int64 // effort
}

// Effort is counted in bytes written. These are worth about as much time, so that
// a phase ends after a while without looking at a clock.
const (
	editEffort       = 256
	callEffort       = 2 * kib
	syncEffort       = 256 * kib
	checkpointEffort = 2 * mib
)

func (l *life) newWriter(r *rand.Rand, id int) *writer { return &writer{life: l, id: id, random: r} }

func (l *life) readingEffort() int64 {
	s := l.store.Stats()
	return s.UsedBytes + s.Entries*editEffort/4
}

// share gives each of n writers its own part of the keys, and waits for them.
func (w *writer) share(n int, keys region, work func(*writer, region)) {
	w.crowded = n > 1
	var running sync.WaitGroup
	part := keys.size() / uint32(n)
	for id := range n {
		helper := w.newWriter(rand.New(rand.NewPCG(w.random.Uint64(), 0)), id)
		lo := keys.lo + uint32(id)*part
		running.Go(func() { work(helper, region{lo, lo + part}) })
	}
	running.Wait()
	w.crowded = false
}

// write makes the op's call, and reports whether the store accepted all of it.
func (w *writer) write(o op) bool {
	w.spent += callEffort
	if o.kind != opCreate && (w.tables[o.table] == nil || o.varied && !w.complete()) {
		return false
	}
	o.seed = w.random.Uint32()
	d := o.demand(&w.model)
	w.begin(w.id, o)
	told := untold
	err := w.judged(o, d, func() (err error) {
		told, err = w.perform(o)
		return err
	})

	done := d.edits
	switch {
	case err != nil && !o.kind.bulk():
		done = 0
	case err != nil && told == untold:
		done = w.progress(o)
	case err != nil:
		done = int64(told)
	case told != untold && int64(told) != done:
		w.failf("%v counted %d entries, not %d", o, told, done)
	}
	o.apply(&w.model, done)
	if o.kind == opCreate || o.kind == opDrop {
		w.model.exists[o.table] = w.tables[o.table] != nil
	}
	w.end(w.id)

	w.spent += d.bytes + d.edits*editEffort
	if o.kind == opDeleteFunc {
		w.spent += w.readingEffort()
	}
	w.readBack(o, err)
	return err == nil
}

func (w *writer) perform(o op) (int, error) {
	switch o.kind {
	case opBatch:
		var batch bbtree.Batch
		for e := range o.edits(&w.model) {
			w.tables[e.table].stage(&batch, e)
		}
		return untold, w.store.Commit(&batch)
	case opCreate:
		return untold, w.openTable(o.table)
	case opDrop:
		err := w.store.Drop(layouts[o.table].name)
		if err == nil {
			w.tables[o.table] = nil
		}
		return untold, err
	}
	return w.tables[o.table].write(o, o.edits(&w.model))
}

// readBack checks every key of a call that failed, and the first of one that did not.
func (w *writer) readBack(o op, err error) {
	for e := range o.edits(&w.model) {
		if !w.tables[e.table].holds(e.key, w.model.cells(e.table)[e.key]) {
			w.failf("%v returned %v, and key %d of %s is wrong", o, err, e.key, layouts[e.table].name)
		}
		if err == nil {
			return
		}
	}
}

// complete reports whether every map exists.
func (l *life) complete() bool { return !slices.Contains(l.tables[:], nil) }

// createTables makes the maps that are missing, if there is room.
func (w *writer) createTables() {
	for i, t := range w.tables {
		if t == nil {
			w.write(op{kind: opCreate, table: i})
		}
	}
}

func (w *writer) removeAll(k kind, table int) {
	if k == opDrop {
		w.forgetInSnapshots(table)
	}
	w.write(op{kind: k, table: table, keys: region{0, w.model.ends[table]}})
}

func (w *writer) checkpoint() {
	w.mustDo("Checkpoint", w.checkpointNow)
	w.spent += checkpointEffort
}

func (w *writer) sync() {
	w.mustDo("Sync", w.store.Sync)
	w.spent += syncEffort
}
