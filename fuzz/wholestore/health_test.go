package wholestore

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/offheap-go/bbtree/bbtree"
)

// figures are what a store says of itself.
type figures struct {
	used, file, log, unsaved int64
	checkpoints, syncs       int64
}

func (l *life) figures() figures {
	s := l.store.Stats()
	return figures{
		used: s.UsedBytes, file: s.FileBytes, log: s.LogBytes, unsaved: s.UnsavedBytes,
		checkpoints: s.Checkpoints, syncs: s.Syncs,
	}
}

func (l *life) healthOptions() []bbtree.Option {
	options := []bbtree.Option{bbtree.OnError(func(err error) { l.failf("in the background: %v", err) })}
	if l.plan.maxUnsaved > 0 {
		options = append(options, bbtree.WithMaxUnsaved(l.plan.maxUnsaved))
	}
	return options
}

func (l *life) checkpointNow() error { return l.store.Checkpoint() }

func (l *life) checkHealth() {
	if err := l.store.Err(); err != nil {
		l.failf("Err: %v", err)
	}
	if files := must(os.ReadDir(filepath.Dir(l.path))); len(files) != 1 {
		l.failf("the store is not one file: %v", files)
	}
}

func checkOwner[K, V any](m *bbtree.Map[K, V], s *bbtree.Store) error {
	if m.Store() != s {
		return errors.New("the map names another store")
	}
	return nil
}
