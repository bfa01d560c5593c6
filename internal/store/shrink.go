package store

import (
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// This file moves the slots at the end of the file into the holes before them, so
// that the file can be cut. Its callers hold s.saving, and have just checkpointed.

// shrinkRounds is more than one because the copies of ancestors leave new holes.
const shrinkRounds = 3

// An obstacle is what kept the file from shrinking at the last try.
type obstacle struct {
	slot      arena.Slot // 0 if nothing did
	snapshots bool       // some were open
	used      int64      // bytes
}

// oversized reports whether the file is longer than the checkpoint policy needs.
func (s *Store) oversized(idle bool) bool {
	u := s.image.Usage()
	if idle {
		return u.Backed > 2*u.Used+minUnsaved
	}
	return u.Backed > 3*u.Used+7*s.options.MinProgress+minUnsaved
}

// shouldShrink asks for proof that another try would get further than the last.
func (s *Store) shouldShrink(idle bool) bool {
	o := s.obstacle
	if !s.oversized(idle) {
		return false
	}
	return o.slot == 0 || !s.image.InUse(o.slot) || s.image.Usage().Used < o.used/8*7 || o.snapshots && !s.hasSnapshots()
}

func (s *Store) hasSnapshots() bool {
	return slices.ContainsFunc(s.Maps(), func(m *Map) bool { return m.Tree.HasSnapshots() })
}

// shrink cuts the file of an open store to about what it has in use.
func (s *Store) shrink() (err error) {
	snapshots, used := s.hasSnapshots(), s.image.Usage().Used
	for range shrinkRounds {
		needed := headerSize + s.image.Usage().Used + wal.MinBlocks*s.log.BlockSize()
		enough := needed + needed/16 + 2*s.runSize()
		if err = s.log.Err(); err != nil || int64(s.image.Highest())*page.Size < enough {
			break
		}
		_ = s.log.MoveBelow(enough) // if there is no room yet, this round makes some
		if err = s.moveBelow(arena.Slot(needed/page.Size), s.log.Err); err != nil {
			break
		}
	}
	err = errors.Join(err, s.image.Truncate())
	s.ledger.trim(s.image.Highest() + 1)
	if s.obstacle = (obstacle{}); s.oversized(true) {
		s.obstacle = obstacle{s.image.Highest(), snapshots, used}
	}
	return err
}

// compact is shrink for a store that is closing. The places of the log's blocks stay
// free, so that the next writer has them even on a full disk. A small file would be
// much longer for that, so it fills them if the disk is sure to have others.
func (s *Store) compact() error {
	const small, mostLeft = 8 << 20, 32 << 20 / page.Size // less than the deletes' reserve
	for range shrinkRounds {
		used, logBytes := s.image.Usage().Used, wal.MinBlocks*s.log.BlockSize()
		needed := HeaderSlots + arena.Slot(used/page.Size)
		if used >= small {
			needed += arena.Slot(logBytes / page.Size)
		}
		if s.committed.Slots <= needed+min(needed/32, mostLeft) {
			break
		}
		if used < small && s.image.MakeRoom(used+2*logBytes) == nil {
			s.log.ReturnAll()
		}
		err := s.moveBelow(needed, func() error { return nil })
		if errors.Is(err, fault.ErrFull) && s.failure == nil && s.staleMirror == noMirror {
			break // the file is whole and clean, only longer than it might be
		} else if err != nil {
			return err
		}
	}
	return nil
}

// moveBelow moves what it can of the maps below a slot, until interrupted fails, and
// commits the result. A snapshot would keep the originals, so its map is left alone.
func (s *Store) moveBelow(below arena.Slot, interrupted func() error) (err error) {
	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
	for _, m := range s.Maps() {
		r := tree.Relocation{Below: below, Highest: s.highestUnder}
		for done := m.Tree.HasSnapshots(); !done; {
			start := time.Now()
			done, _ = r.Step(m.Tree) // out of room, it is done until a checkpoint has made more
			s.standAside(start)
			if err := interrupted(); err != nil {
				return err
			}
			u := s.image.Usage()
			if s.pace.isActive() || s.due(u, 0) || u.NewUsed >= 4*s.options.MinProgress {
				if err := s.checkpoint(&replacement{}); err != nil {
					return err
				}
			}
		}
	}
	return s.checkpoint(&replacement{})
}

func (s *Store) highestUnder(slot arena.Slot) (highest arena.Slot, known bool) {
	if !s.image.Saved(slot) {
		return 0, false
	}
	return s.ledger.at(slot).highest, true
}

// standAside follows a step of background work that has kept writers out since
// start. It leaves them most of the time, unless they need that work to end.
func (s *Store) standAside(start time.Time) {
	if !s.pace.isUrgent(s.image.Usage()) && s.log.Err() == nil && s.log.Cut().At != s.lastStep {
		arena.StandAside(start)
	}
	s.lastStep = s.log.Cut().At
}
