package store

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/wal"
)

// Open opens or creates the store at path. It writes nothing until the file
// and its log have been verified.
func Open(path string, options Options) (*Store, error) {
	file, err := OpenFile(path, options)
	if err != nil {
		return nil, err
	}
	s := &Store{options: options.withDefaults(), file: file, byName: make(map[string]*Map), staleMirror: noMirror}
	s.pace.changed.L = &s.pace.mu
	if err := s.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.release(), CloseFile(file))
	}
	return s, nil
}

// OpenFile opens and locks a store's file. The result's name is absolute and
// has no symbolic links, as that of a version 1 file's log must be.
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
	var replayed loans
	if !s.committed.Clean() {
		if replayed, err = s.replay(); err != nil {
			return err
		}
	}
	s.attachLog()
	if s.options.ReadOnly {
		_ = s.log.Fail(fmt.Errorf("%w: %s was opened for reading", fault.ErrReadOnly, s.file.Name()))
		return nil
	}
	if err := s.repair(header); err != nil {
		return err
	}
	if err := s.endRecovery(replayed); err != nil {
		return err
	}
	// Space for deletes is taken now, in case the disk fills before the first write.
	// If it is full already, reads still work, and writes try again.
	if s.log.Reserve() == nil {
		_ = s.image.MakeRoom(0)
	}
	s.image.SetLimit(s.options.Limit)
	s.checkpointFailure.report, s.syncFailure.report = s.options.OnError, s.options.OnError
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
	s.image, s.ledger, s.lastMap, s.catalog = c.image, c.ledger, c.LastMap, c.Commit.Catalog
	if err != nil {
		return err
	}
	for _, v := range maps {
		m := s.newMap(v.Name, v.ID, v.Type)
		m.Tree.Adopt(v.Root, v.Entries, v.Slots)
		if !s.options.ReadOnly {
			m.Tree.FreezePaused()
		}
		s.add(m)
	}
	if !s.options.ReadOnly {
		s.image.Track(s.options.admitEvery(), s.alertLog)
	}
	return nil
}

func (s *Store) alertLog() {
	if s.log != nil { // else the last log is being replayed
		s.log.Alert()
	}
}

func (s *Store) attachLog() {
	s.log = wal.New(wal.Config{File: s.file, SyncAlways: s.options.SyncAlways, BlockSize: s.options.LogBlock, Owner: (*logOwner)(s)})
	for _, m := range s.maps {
		m.Tree.SetLog(s.log)
	}
}

// repair gives the file a durable name, two good mirrors, and the disk space for its slots.
func (s *Store) repair(header Header) error {
	if err := disk.SyncName(s.file.Name()); err != nil {
		return err
	}
	if header.Blank {
		if err := s.writeCommit(Commit{}); err != nil {
			return err
		}
		s.wrote = false
	}
	for _, m := range header.Mirrors {
		if !header.Blank && (m.Err != nil || m.Commit != s.committed) {
			s.staleMirror = m.Offset
		}
	}
	// The good mirror may be in the cache alone, and the other must not outlive
	// the slots that it names.
	if s.staleMirror != noMirror {
		if err := s.file.Sync(); err != nil {
			return err
		}
	}
	if err := s.repairMirror(); err != nil {
		return err
	}
	size, err := s.file.Size()
	if err != nil {
		return err
	}
	s.file.FillHoles(size)
	return s.image.Back(size)
}
