package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
)

// Open opens or creates the store at path. It writes nothing until the file
// and its log have been verified, and then only if the last writer crashed.
func Open(path string, options Options) (*Store, error) {
	file, err := OpenFile(path, options)
	if err != nil {
		return nil, err
	}
	s := &Store{options: options.withDefaults(), file: file, byName: make(map[string]*Map), savedAt: time.Now()}
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.release(), CloseFile(file))
	}
	return s, nil
}

// OpenFile opens and locks a store's file. The result's name is absolute and
// has no symbolic links, so that every opener means the same log.
func OpenFile(path string, options Options) (*disk.File, error) {
	flag := os.O_RDWR
	if options.ReadOnly {
		flag = os.O_RDONLY
	}
	resolved, err := resolve(path)
	if errors.Is(err, os.ErrNotExist) && !options.ReadOnly && !options.MustExist {
		var created *disk.File
		if created, err = disk.Open(path, flag|os.O_CREATE, 0o600); err != nil {
			return nil, err
		}
		resolved, err = resolve(path)
		err = errors.Join(err, created.Close())
	}
	if err != nil {
		return nil, err
	}
	file, err := disk.Open(resolved, flag, 0)
	if err != nil {
		return nil, err
	}
	if err := file.Lock(!options.ReadOnly); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func resolve(path string) (string, error) {
	// Stat's error names the whole path, which that of EvalSymlinks may not.
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	// The working directory may have links too, and path may start with "..".
	dir, err := filepath.Abs(".")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if os.IsPathSeparator(path[0]) || filepath.VolumeName(path) != "" { // on Windows, half absolute
		return filepath.Abs(path)
	}
	return filepath.Join(dir, path), err
}

// CloseFile undoes OpenFile.
func CloseFile(file *disk.File) error { return errors.Join(file.Unlock(), file.Close()) }

func (s *Store) load() error {
	header, err := ReadHeader(io.NewSectionReader(s.file, 0, headerSize))
	if err != nil {
		return err
	}
	if s.committed, err = header.Commit(); err != nil {
		return err
	}
	if err := s.adoptCheckpoint(); err != nil {
		return err
	}
	if !s.committed.Clean() {
		if err := s.replay(); err != nil {
			return err
		}
	}
	if err := s.attachLog(); err != nil {
		return err
	}
	if s.options.ReadOnly {
		_ = s.log.Fail(fmt.Errorf("%w: %s was opened for reading", fault.ErrReadOnly, s.file.Name()))
		return nil
	}
	if err := s.repair(header); err != nil {
		return err
	}
	s.image.SetLimit(s.options.Limit)
	s.startWorkers()
	return nil
}

// adoptCheckpoint verifies the committed slots and makes trees of them.
func (s *Store) adoptCheckpoint() error {
	c, err := LoadCheckpoint(s.file, s.committed)
	if err != nil {
		return err
	}
	maps, err := c.Verify()
	s.image, s.ledger, s.lastMap = c.image, c.ledger, c.LastMap
	if err != nil {
		return err
	}
	for _, v := range maps {
		m := s.newMap(v.Name, v.ID, v.Type)
		m.Tree.Adopt(v.Root, v.Entries, v.Slots)
		if !s.options.ReadOnly {
			m.pin = m.Tree.PinPaused()
		}
		s.add(m)
	}
	return nil
}

func (s *Store) attachLog() error {
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	s.log = wal.New(wal.Config{
		Path:       LogPath(s.file.Name()),
		Mode:       info.Mode().Perm(),
		SyncAlways: s.options.SyncAlways,
		BlockSize:  s.options.LogBlock,
		Owner:      (*logOwner)(s),
	})
	for _, m := range s.maps {
		m.Tree.SetLog(s.log)
	}
	return nil
}

// repair finishes what a crash interrupted, and leaves the file clean.
func (s *Store) repair(header Header) error {
	for _, m := range header.Mirrors {
		// The good mirror may be in the cache alone, and the other must not
		// outlive the slots that it names.
		if !header.Blank && (m.Err != nil || m.Commit != s.committed) {
			if err := s.writeMirrors(s.committed, m.Offset); err != nil {
				return err
			}
		}
	}
	if s.committed.Clean() {
		return nil
	}
	if err := s.checkpoint(&replacement{clean: true}); err != nil {
		return err
	}
	return s.removeLog()
}
