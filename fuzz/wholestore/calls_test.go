package wholestore

import (
	"cmp"
	"errors"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

const (
	// patience is far more than any call needs, on however busy a machine.
	patience = 2 * time.Minute

	checkpointsPerWrite = 8 // on a full disk
	syncsPerCheckpoint  = 16

	// Background checkpoints may land in any call, and more of them in a slow one.
	strayCheckpoints = 4
	strayInterval    = 100 * time.Millisecond
)

// watched makes a call under a watchdog.
func (w *writer) watched(name string, call func() error) error {
	step := w.step.Add(1)
	watchdog := time.AfterFunc(patience, func() {
		debug.SetTraceback("all")
		w.failf("%s, begun at step %d, has not ended after %v", name, step, patience)
	})
	defer watchdog.Stop()
	return call()
}

// mustDo makes a call that may not fail, however full the store or the disk.
func (w *writer) mustDo(name string, call func() error) {
	if err := w.watched(name, call); err != nil {
		w.failf("%s: %v", name, err)
	}
}

// judged makes an op's call, and checks all about it except the contents.
func (w *writer) judged(o op, d demand, call func() error) error {
	name := o.String()
	allowed := w.checkpointsAllowed(o, d)
	w.bounds.expect(d)
	var before, after figures
	began := time.Now()
	err := w.watched(name, func() error {
		before = w.figures()
		if !w.crowded {
			w.syncsLeft.Store(allowed * syncsPerCheckpoint)
			w.counted.Store(&name)
			defer w.counted.Store(nil)
		}
		err := call()
		after = w.figures()
		return err
	})

	if err != nil {
		w.refusals.Add(1)
		w.checkRefusal(o, err)
	}
	if err := w.bounds.check(w.plan, after, w.crowded); err != nil {
		w.failf("after %v: %v", o, err)
	}
	if !w.crowded {
		w.checkCounts(o, allowed+int64(time.Since(began)/strayInterval), before, after)
		w.checkLimit(o, d, err, before, after)
	}
	if w.plan.syncAlways && w.plan.disk == 0 {
		w.spent += syncEffort
	}
	return err
}

func (l *life) checkpointsAllowed(o op, d demand) int64 {
	allowed := int64(checkpointsPerWrite + strayCheckpoints)
	if o.kind.bulk() && l.plan.disk > 0 {
		return allowed + d.edits*checkpointsPerWrite
	}
	if o.kind.bulk() || o.kind.restores() {
		// Even the least cap on unsaved bytes leaves room for this much.
		return allowed + d.edits/4 + d.bytes/(64*kib)
	}
	if o.kind == opClear || o.kind == opDrop {
		// Freeing a slot changes its page, so checkpoints keep up with that too.
		return allowed + l.figures().used/min(2*mib, cmp.Or(l.plan.maxUnsaved/8, 2*mib))
	}
	return allowed
}

// countSync stops a call that retries for ever, long before the watchdog would.
func (l *life) countSync() {
	if name := l.counted.Load(); name != nil && l.syncsLeft.Add(-1) < 0 {
		l.failf("%s keeps syncing the disk, and has not ended", *name)
	}
}

func (l *life) checkCounts(o op, allowed int64, before, after figures) {
	if n := after.checkpoints - before.checkpoints; n > allowed {
		l.failf("%v took %d checkpoints, over %d", o, n, allowed)
	}
	if n := after.syncs - before.syncs; n > 1 && l.plan.syncAlways && o.kind <= opClear {
		l.failf("%v synced the log %d times", o, n)
	}
}

func (l *life) checkRefusal(o op, err error) {
	diskFull := errors.Is(err, syscall.ENOSPC)
	switch {
	case !errors.Is(err, bbtree.ErrFull):
		l.failf("%v: %v", o, err)
	case diskFull && l.plan.disk == 0:
		l.failf("%v was refused on a roomy disk: %v", o, err)
	case !diskFull && l.plan.limit == 0:
		l.failf("%v was refused with no limit, and without ENOSPC: %v", o, err)
	case o.kind.deletes() && (!diskFull || len(l.snapshots) == 0):
		l.failf("%v was refused, though it only deletes: %v", o, err)
	}
}

// checkLimit checks that the limit holds, and refuses neither early nor slowly.
func (l *life) checkLimit(o op, d demand, err error, before, after figures) {
	limit := l.plan.limit
	if limit == 0 || !o.kind.puts() {
		return
	}
	// The margin is for the reserve that lets a full store overwrite.
	if !o.varied && after.used > max(before.used, limit+limit/32+64*kib) {
		l.failf("%v took the bytes in use from %d to %d, past the limit of %d", o, before.used, after.used, limit)
	}
	if err == nil || errors.Is(err, syscall.ENOSPC) {
		return
	}
	if max(before.used, after.used)+d.footprint() < limit*3/4 {
		l.failf("%v was refused with %d bytes in use, of %d: %v", o, after.used, limit, err)
	}
	// A checkpoint may land during any call, but not during most short ones.
	if o.kind == opSet && d.bytes < 64*kib {
		l.atLimit++
		if after.checkpoints > before.checkpoints {
			l.slowed++
		}
		if l.slowed > 20+l.atLimit/2 {
			l.failf("%d of %d refusals at the limit came with a checkpoint", l.slowed, l.atLimit)
		}
	}
}
