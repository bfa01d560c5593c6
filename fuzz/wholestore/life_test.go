package wholestore

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/disk"
)

// A life is one process's part of a plan: from the start or a kill, to the end
// or the next kill.
type life struct {
	journal
	plan             plan
	path, backupPath string

	store     *bbtree.Store
	tables    [tableCount]table // nil while a map does not exist
	snapshots []snapshot
	crowded   bool // several writers are at work, so a call's effects cannot be told apart

	bounds          bounds
	syncsLeft       atomic.Int64           // to the call being counted
	counted         atomic.Pointer[string] // its name, or nil
	changesToLive   atomic.Int64           // counts down to a kill
	atLimit, slowed int                    // small writes refused at the limit, and those that saw a checkpoint
}

func live(p plan, diskDir, scratch string) {
	l := &life{
		journal:    openJournal(scratch),
		plan:       p,
		path:       filepath.Join(diskDir, "store.bbt"),
		backupPath: filepath.Join(scratch, "backup.bbt"),
	}
	defer disk.Intercept(diskDir, l.intercept)()
	l.lives++
	w := l.newWriter(rand.New(rand.NewPCG(p.seed, uint64(l.lives)<<32)), 0)
	if l.lives > 1 && oneIn(w.random, 4) {
		l.scheduleKill(w.random) // recovery must survive one too
		w.open()
		l.die()
	}
	w.open()
	for l.phasesBegun < len(p.phases) {
		ph := p.phases[l.phasesBegun]
		l.phasesBegun++
		w.random = rand.New(rand.NewPCG(p.seed, uint64(l.phasesBegun)))
		w.runPhase(ph)
		w.endPhase(ph)
	}
	w.reopen()
	w.close()
	l.unmap()
}

// failf panics, since any goroutine may find a fault while another is stuck.
func (l *life) failf(format string, args ...any) {
	panic(l.position(l.plan) + ": " + fmt.Sprintf(format, args...))
}

func (l *life) intercept(op disk.Op, _ string, do func() error) error {
	if l.changesToLive.Add(-1) == 0 {
		l.die()
	}
	if op == disk.OpSync {
		l.countSync()
	}
	return do()
}

func (l *life) options() []bbtree.Option {
	options := l.healthOptions()
	if l.plan.limit > 0 {
		options = append(options, bbtree.WithLimit(l.plan.limit))
	}
	if l.plan.syncAlways {
		options = append(options, bbtree.SyncAlways())
	}
	if l.plan.syncEvery > 0 {
		options = append(options, bbtree.SyncEvery(l.plan.syncEvery))
	}
	return options
}

func (w *writer) open() {
	w.mustDo("OpenStore", func() (err error) {
		w.store, err = bbtree.OpenStore(w.path, w.options()...)
		return err
	})
	for i, layout := range layouts {
		w.tables[i] = nil
		if slices.Contains(w.store.Names(), layout.name) {
			w.mustDo("OpenMap", func() error { return w.openTable(i) })
		}
	}
	w.settlePending()
	w.verify()
	w.bounds.restart(w.figures())
}

func (l *life) openTable(i int) (err error) {
	l.tables[i], err = layouts[i].open(l.store, layouts[i].name)
	return err
}

// close leaves any snapshots to the store.
func (w *writer) close() {
	w.checkHealth()
	w.mustDo("Close", w.store.Close)
	w.snapshots = nil
}

func (w *writer) reopen() {
	w.close()
	w.open()
}

// verify compares all of the store with the model.
func (w *writer) verify() {
	w.checkHealth()
	names := w.store.Names()
	for i, layout := range layouts {
		if exists := slices.Contains(names, layout.name); exists != w.model.exists[i] {
			w.failf("the maps are %q, which is wrong about %s", names, layout.name)
		}
		if t := w.tables[i]; t != nil {
			w.mustDo("reading "+layout.name, func() error { return t.compare(w.model.cells(i), nil) })
			w.mustDo("Check of "+layout.name, t.Check)
		}
	}
	w.spent += w.readingEffort()
}
