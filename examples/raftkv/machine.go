package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"

	"github.com/hashicorp/raft"

	"github.com/offheap-go/bbtree/bbtree"
)

// A command is one entry of the replicated log.
type command struct {
	Key    string
	Value  []byte
	Delete bool
}

// A machine is the state that raft replicates. It keeps the index of the last
// command beside the data, so after a crash it knows exactly where to resume.
type machine struct {
	store   *bbtree.Store
	data    *bbtree.Map[string, []byte]
	applied *bbtree.Map[struct{}, uint64]
}

func openMachine(path string) (*machine, error) {
	store, err := bbtree.OpenStore(path)
	if err != nil {
		return nil, err
	}
	m := &machine{store: store}
	if m.data, err = bbtree.OpenMap[string, []byte](store, "data"); err == nil {
		m.applied, err = bbtree.OpenMap[struct{}, uint64](store, "applied")
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return m, nil
}

func (m *machine) appliedIndex() uint64 {
	index, _ := m.applied.Get(struct{}{})
	return index
}

// Apply returns nil, or an error that every node meets alike.
func (m *machine) Apply(entry *raft.Log) any {
	if entry.Index <= m.appliedIndex() {
		return nil // raft replays its log after a restart
	}
	var c command
	if err := gob.NewDecoder(bytes.NewReader(entry.Data)).Decode(&c); err != nil {
		return err
	}
	var b bbtree.Batch
	if c.Delete {
		m.data.DeleteIn(&b, c.Key)
	} else {
		m.data.SetIn(&b, c.Key, c.Value)
	}
	m.applied.SetIn(&b, struct{}{}, entry.Index)
	err := m.store.Commit(&b)
	if err != nil && !errors.Is(err, bbtree.ErrTooLarge) {
		// The other nodes have applied it, so to go on would be to diverge.
		panic(fmt.Errorf("applying entry %d: %w", entry.Index, err))
	}
	return err
}

// Snapshot takes constant time, so raft's next Apply does not wait for the data.
func (m *machine) Snapshot() (raft.FSMSnapshot, error) { return snapshot{m.store.Snapshot()}, nil }

// Restore replaces both maps at once. Their handles stay valid.
func (m *machine) Restore(r io.ReadCloser) error { return m.store.Restore(r) }

type snapshot struct{ *bbtree.StoreSnapshot }

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	if _, err := s.WriteTo(sink); err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (s snapshot) Release() { s.Close() }
