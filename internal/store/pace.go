package store

import (
	"sync"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/wal"
)

// This file has the checkpoint policy: when one is due, and how far writers may
// run ahead of it. docs/files.md states the bounds that follow.

// due reports whether a checkpoint should start before a write of this size.
//
// A checkpoint costs as much as the slots that it writes. It earns the log that
// it retires, or the data that was added or removed. It is due once it earns a
// quarter of its cost: so a load is saved as it goes, and scattered overwrites,
// which copy a node each, are saved when there are many to a node.
func (s *Store) due(u arena.Usage, size int64) bool {
	growth := u.NewUsed - u.NewPending
	if max(s.log.Backlog(), growth, -growth) >= max(s.options.MinProgress, u.NewUsed/4) {
		return true
	}
	most := s.options.maxDirty()
	return most > 0 && (u.Dirty >= most/2 || u.Dirty > 0 && u.Dirty+size > most)
}

// allowance returns how many more bytes writers may take until a checkpoint that
// is due has ended. It keeps the file within three times the data, and, given
// how much of the last checkpoint is still in memory, the memory within twice.
func (s *Store) allowance(u arena.Usage, resident int64) int64 {
	return max(s.options.MinProgress, min(u.NewUsed/2, u.Used-resident))
}

// maxDirty leaves some of the cap to the writes that are admitted without asking.
func (o *Options) maxDirty() int64 { return o.MaxUnsaved - o.MaxUnsaved/8 }

// admitEvery returns how many bytes writers may dirty between two admissions.
func (o *Options) admitEvery() int64 {
	const most = 256 << 10
	if o.MaxUnsaved > 0 {
		return min(o.MaxUnsaved/32, most)
	}
	return most
}

// A pace lets writers have their allowance bit by bit, as the checkpoint gets on.
// Writers that outrun the disk so wait often and briefly.
type pace struct {
	mu      sync.Mutex
	changed sync.Cond

	active    bool        // a checkpoint is due or under way, or the last one failed
	from      arena.Usage // when it became so
	allowance int64
	done      float64 // how much of it, from 0 to 1

	ended   int64 // checkpoints, failed ones too
	failure error // of the last
	waiting bool  // a writer is
}

// begin notes that a checkpoint is due. The caller holds p.mu.
func (p *pace) begin(u arena.Usage, allowance int64) {
	if !p.active {
		p.active, p.from, p.allowance, p.done = true, u, allowance, 0
	}
}

// patience is how long a writer waits for its share. After that it may draw on the
// rest of the allowance, since some of a checkpoint's steps are long.
const patience = 5 * time.Millisecond

// allows reports whether a write of this size may go ahead, having waited so long.
// The caller holds p.mu.
func (p *pace) allows(u arena.Usage, size, maxDirty int64, waited time.Duration) bool {
	if !p.active {
		return true
	}
	done := p.done
	if waited >= patience {
		done = 1
	}
	share := func(bytes int64) int64 { return int64(float64(bytes) * (1 + 3*done) / 4) }
	if maxDirty > 0 && u.Dirty+size > min(maxDirty, p.from.Dirty+share(maxDirty-p.from.Dirty)) {
		return false
	}
	return u.Taken <= p.from.Taken+share(p.allowance)
}

// update changes the pace, and has any waiting writer look again.
func (p *pace) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

// start notes that a checkpoint has started, whether or not it was due.
func (p *pace) start(u arena.Usage, allowance int64) {
	p.update(func() {
		p.begin(u, allowance)
		p.allowance = min(p.allowance, allowance)
	})
}

// advance notes that a share of what was left of the checkpoint is done.
func (p *pace) advance(share float64) { p.update(func() { p.done += (1 - p.done) * share }) }

// reach notes how much of the checkpoint is done.
func (p *pace) reach(done float64) { p.update(func() { p.done = max(p.done, done) }) }

// end notes a checkpoint's result. After a failure writers may use up their allowance.
func (p *pace) end(err error) {
	p.update(func() {
		p.active, p.done, p.failure = err != nil, 1, err
		p.ended++
	})
}

// wait waits for a change, or for a time if that is positive. The caller holds p.mu.
func (p *pace) wait(most time.Duration) {
	if most > 0 {
		defer time.AfterFunc(most, func() { p.update(func() {}) }).Stop()
	}
	p.waiting = true
	p.changed.Wait()
	p.waiting = false
}

func (p *pace) isActive() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.active
}

// isUrgent reports whether writers are waiting for the checkpoint, or soon will.
func (p *pace) isUrgent(u arena.Usage) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.waiting || p.active && u.Taken > p.from.Taken+p.allowance/2
}

// admit starts a checkpoint if one is due, and waits while the write is beyond
// the allowance. The log admits one writer at a time.
func (s *Store) admit(size int64) error {
	if err := s.awaitAllowance(size); err != nil {
		return err
	}
	if size > wal.MaxInline && s.options.MaxUnsaved > 0 {
		s.image.ExpectDirty(size) // the next writer comes before this one has taken its slots
	}
	// The write may need no more room. If it does, it gets the error for itself.
	_ = s.image.MakeRoom(s.options.admitEvery())
	return nil
}

func (s *Store) awaitAllowance(size int64) error {
	p := &s.pace
	p.mu.Lock()
	defer p.mu.Unlock()
	var waited time.Duration
	// The second checkpoint has saved all that came before the write, so no third would help.
	for ended := p.ended; p.ended < ended+2; {
		u := s.image.Usage()
		if !p.active && s.due(u, size) {
			p.begin(u, s.allowance(u, 0))
			s.wakeCheckpointer()
		}
		switch {
		case s.log.Err() != nil:
			return s.log.Err()
		case p.allows(u, size, s.options.maxDirty(), waited):
			return nil
		case p.failure != nil && p.ended > ended:
			return p.failure
		case p.failure != nil:
			s.wakeCheckpointer()
		}
		start := time.Now()
		p.wait(patience - waited)
		waited += time.Since(start)
		s.counters.stalled(start)
	}
	return p.failure
}
