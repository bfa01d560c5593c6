package wholestore

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"
)

const (
	loadBound = 192 * mib // of anonymous memory, and of the log, during a load
	slack     = 64 * mib
	factor    = 3 // times the bytes in use
)

// footprint is a generous guess at the slots that one write or batch takes: its
// values with their rounding, and copies of the nodes on the way to each key.
func (d demand) footprint() int64 { return 4*d.bytesAtOnce + d.editsAtOnce*32*kib }

// bounds holds what the bounds on the log and the file remember of the past.
type bounds struct {
	sync.Mutex
	peak    int64 // of the bytes in use, since the file last had to shrink
	largest int64 // write, in the same time
	// The log cannot follow a sudden fall of the bytes in use at once. This comes
	// down as it does.
	lagging int64
	// The largest write whose bytes may still be unsaved.
	inHand demand
}

// restart forgets the past, except for what the figures still show of it.
func (b *bounds) restart(f figures) {
	b.Lock()
	defer b.Unlock()
	b.peak = max(f.used, f.file/factor)
	b.largest = 0
	b.lagging = max(f.used, (f.log+f.unsaved)/factor)
}

func (b *bounds) notePeak(used int64) {
	b.Lock()
	defer b.Unlock()
	b.peak = max(b.peak, used)
}

func (b *bounds) expect(d demand) {
	b.Lock()
	defer b.Unlock()
	b.largest = max(b.largest, d.bytesAtOnce)
	b.inHand.bytesAtOnce = max(b.inHand.bytesAtOnce, d.bytesAtOnce)
	b.inHand.editsAtOnce = max(b.inHand.editsAtOnce, d.editsAtOnce)
}

func (b *bounds) check(p plan, f figures, crowded bool) error {
	b.Lock()
	defer b.Unlock()
	b.peak = max(b.peak, f.used)
	b.lagging = max(b.lagging, f.used)
	inHand := b.inHand.footprint()
	unsavedBound := p.maxUnsaved
	if inHand > p.maxUnsaved {
		unsavedBound += inHand
	}
	backlog := f.log + f.unsaved
	switch {
	case p.maxUnsaved > 0 && f.unsaved > unsavedBound:
		return fmt.Errorf("%d bytes are unsaved, with a cap of %d", f.unsaved, p.maxUnsaved)
	case backlog > slack+factor*b.lagging+inHand:
		return fmt.Errorf("the log has %d bytes and %d are unsaved, with %d in use", f.log, f.unsaved, f.used)
	case f.file > slack+factor*b.peak+2*b.largest:
		return fmt.Errorf("the file has %d bytes, with at most %d in use of late", f.file, b.peak)
	}
	if crowded {
		return nil // the figures may be stale by now
	}
	b.lagging = max(f.used, min(b.lagging, backlog/factor))
	if backlog <= slack+factor*f.used && (p.maxUnsaved == 0 || f.unsaved <= p.maxUnsaved) {
		b.inHand = demand{}
	}
	return nil
}

// awaitShrinking waits, without writing, until the file and the log suit the bytes in use.
func (l *life) awaitShrinking() {
	for deadline := time.Now().Add(patience / 2); ; time.Sleep(10 * time.Millisecond) {
		f := l.figures()
		f.file = max(f.file, must(os.Stat(l.path)).Size())
		if max(f.file, f.log+f.unsaved) <= slack+factor*f.used {
			l.bounds.restart(f)
			return
		}
		if time.Now().After(deadline) {
			l.failf("%v after the deletes, the store has not shrunk: %+v", patience/2, f)
		}
	}
}

// watchLoad checks the bounds of a load until stop is called. It samples from
// the side, so that it sees into long calls.
func (l *life) watchLoad() (stop func()) {
	debug.FreeOSMemory()
	base := anonymousBytes()
	// What an earlier phase left in the log is not the load's doing.
	logBound := max(loadBound, l.figures().log+slack)
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for ticks := time.Tick(5 * time.Millisecond); ; {
			if grown, log := anonymousBytes()-base, l.figures().log; grown > loadBound || log > logBound {
				l.failf("the load has taken %d MiB of anonymous memory, and the log has %d MiB", grown/mib, log/mib)
			}
			select {
			case <-done:
				return
			case <-ticks:
			}
		}
	})
	return func() {
		close(done)
		watching.Wait()
	}
}
