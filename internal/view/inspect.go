package view

import (
	"fmt"
	"runtime"
	"time"

	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// Stats is bbtree.Stats.
type Stats struct {
	Entries, Height, Snapshots, UsedBytes, MappedBytes int64

	FileBytes, LogBytes, UnsavedBytes, Checkpoints, Syncs int64
	CheckpointTime, SyncTime, StallTime                   time.Duration
}

// withFile adds the figures of a store's file.
func (s Stats) withFile(f store.FileStats) Stats {
	s.FileBytes, s.LogBytes, s.UnsavedBytes = f.FileBytes, f.LogBytes, f.UnsavedBytes
	s.Checkpoints, s.Syncs = f.Checkpoints, f.Syncs
	s.CheckpointTime, s.SyncTime, s.StallTime = f.CheckpointTime, f.SyncTime, f.StallTime
	return s
}

// Stats returns the map's size.
func (m *Map[K, V]) Stats() Stats {
	if f := m.pack; f != nil {
		return Stats{Entries: int64(f.Len()), Height: int64(f.Height()), UsedBytes: f.Size(), MappedBytes: f.Size()}
	}
	defer runtime.KeepAlive(m)
	t := m.engine()
	s := t.Stats()
	stats := Stats{Entries: s.Entries, Height: s.Height, Snapshots: s.Snapshots, UsedBytes: s.Slots * page.Size, MappedBytes: t.Arena().Stats().MappedBytes}
	if own := m.Store(); own != nil {
		return stats.withFile(own.Engine().FileStats())
	}
	return stats
}

// Check verifies the engine, and that every entry decodes.
func (m *Map[K, V]) Check() (err error) {
	if m.pack != nil {
		defer tree.RecoverClosed(&err)
		err = m.pack.Check()
	} else {
		defer m.recoverIfClosed(&err)
		err = m.engine().Check()
	}
	if err != nil {
		return err
	}
	c := m.coders()
	for key, value := range m.Span().Raw() {
		if _, _, err := c.decode(key, value); err != nil {
			return fmt.Errorf("at the key encoded as %.64q: %w", key, err)
		}
	}
	return nil
}
