package view

import (
	"fmt"
	"runtime"

	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// Stats is bbtree.Stats.
type Stats struct {
	Entries, Height, Snapshots, UsedBytes, MappedBytes int64
}

// Stats returns the map's size.
func (m *Map[K, V]) Stats() Stats {
	if f := m.pack; f != nil {
		return Stats{Entries: int64(f.Len()), Height: int64(f.Height()), UsedBytes: f.Size(), MappedBytes: f.Size()}
	}
	defer runtime.KeepAlive(m)
	t := m.engine()
	s := t.Stats()
	return Stats{s.Entries, s.Height, s.Snapshots, s.Slots * page.Size, t.Arena().Stats().MappedBytes}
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
