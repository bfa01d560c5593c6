package wholestore

import (
	"math/rand/v2"
	"os"
	"slices"
	"time"
)

// scheduleKill has death come at a random time, or just before a change to the
// disk, which the short steps of checkpoints, recovery and closing need.
func (l *life) scheduleKill(r *rand.Rand) {
	delay := time.Duration(between(r, 50, 50_000)) * time.Microsecond
	if oneIn(r, 2) {
		l.changesToLive.Store(between(r, 1, 40))
		delay = 200 * time.Millisecond
	}
	time.AfterFunc(delay, l.die)
}

func (l *life) die() {
	l.dying.Store(true)
	check(must(os.FindProcess(os.Getpid())).Kill())
	time.Sleep(patience)
	l.failf("the kill did not come")
}

// settlePending gives the model the outcome of the calls that a kill cut short.
// It accepts only legal outcomes, so that any other shows as a difference.
func (l *life) settlePending() {
	for writer := range l.pending {
		if l.pending[writer].valid.Load() {
			l.settle(l.pending[writer].op)
			l.end(writer)
		}
	}
}

func (l *life) settle(o op) {
	d := o.demand(&l.model)
	switch {
	case o.kind == opCreate || o.kind == opDrop:
		if l.model.exists[o.table] = l.tables[o.table] != nil; !l.model.exists[o.table] {
			o.apply(&l.model, d.edits)
		}
	case o.kind.restores():
		if !slices.ContainsFunc(o.restored(), l.differsFromBackup) {
			l.restoreModel(o)
		}
	default:
		if n := l.progress(o); o.kind.bulk() || n == d.edits {
			o.apply(&l.model, n)
		}
	}
}

// progress counts the op's edits, from the first, that the store shows.
func (l *life) progress(o op) (n int64) {
	for e := range o.edits(&l.model) {
		if t := l.tables[e.table]; t == nil || !t.holds(e.key, e.cell) {
			break
		}
		n++
	}
	return n
}
