package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// A LogFile is the log of a file that was not closed, open for reading.
type LogFile struct {
	*wal.Reader
	*disk.File
}

// OpenLog opens the log that a commit record names. Close the result.
func OpenLog(store *disk.File, commit Commit) (LogFile, error) {
	path := LogPath(store.Name())
	file, err := disk.Open(path, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return LogFile{}, fmt.Errorf("%w: the file was not closed, and its log %s is missing", fault.ErrCorrupt, path)
	} else if err != nil {
		return LogFile{}, err
	}
	var reader *wal.Reader
	info, err := file.Stat()
	if err == nil {
		reader, err = wal.NewReader(file, info.Size())
	}
	if err == nil && reader.ID != commit.Log {
		err = fmt.Errorf("%w: the log continues another file, or another session of this one", fault.ErrCorrupt)
	}
	if err != nil {
		return LogFile{}, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return LogFile{reader, file}, nil
}

// replay makes the changes that the log has and the checkpoint lacks.
func (s *Store) replay() error {
	log, err := OpenLog(s.file, s.committed)
	if err != nil {
		return err
	}
	_, err = log.Replay(s.committed.Position, func(at wal.Position, r wal.Record) error {
		if err := s.redo(r); err != nil {
			return fmt.Errorf("the %v record at position %d: %w", r.Kind, at, err)
		}
		return nil
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", log.Name(), err)
	}
	return errors.Join(err, log.Close())
}

func (s *Store) redo(r wal.Record) error {
	switch r.Kind {
	case wal.Create:
		return s.redoCreate(r)
	case wal.Batch:
		return s.redoBatch(r.Value)
	}
	m := s.byID(r.Map)
	if m == nil {
		return fmt.Errorf("%w: there is no map %d", fault.ErrCorrupt, r.Map)
	}
	if r.Kind == wal.Drop {
		s.shut(m)
		return nil
	}
	return Redo(m.Tree, r)
}

// Redo applies a Put, Delete, DeleteRange or Clear record to a tree.
func Redo(t *tree.Tree, r wal.Record) (err error) {
	switch r.Kind {
	case wal.Put, wal.Delete:
		if !fits(r, t.Layout()) {
			return fmt.Errorf("%w: map %d cannot hold an entry of %d+%d bytes", fault.ErrCorrupt, r.Map, len(r.Key), len(r.Value))
		}
		_, err = t.Apply(&tree.Change{Key: r.Key, Value: r.Value, Remove: r.Kind == wal.Delete})
	case wal.DeleteRange:
		_, err = t.DeleteRange(entry.Gap{Key: r.Key, Side: entry.Before}, entry.Gap{Key: r.Value, Side: entry.After})
	case wal.Clear:
		err = t.Clear()
	}
	return err
}

func fits(r wal.Record, layout page.Layout) bool {
	if r.Kind == wal.Delete {
		return layout.Admit(len(r.Key), int(layout.ValueWidth)) == nil
	}
	return layout.Admit(len(r.Key), len(r.Value)) == nil
}

func (s *Store) redoCreate(r wal.Record) error {
	mapType, err := ParseType(r.Value)
	if err != nil {
		return err
	}
	name := string(r.Key)
	if r.Map <= s.lastMap || s.byName[name] != nil || len(name) > MaxName {
		return fmt.Errorf("%w: map %d cannot be created as %q", fault.ErrCorrupt, r.Map, name[:min(len(name), MaxName)])
	}
	s.add(s.newMap(name, r.Map, mapType))
	return nil
}

func (s *Store) redoBatch(batch []byte) error {
	for r, err := range wal.BatchRecords(batch) {
		if err == nil {
			err = s.redo(r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
