package main

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/offheap-go/bbtree/bbtree"
)

// A source is a directory whose files are indexed, or a file whose lines are.
type source struct {
	Path     string // absolute
	Lines    bool
	Stream   bool // a pipe, say, which reads differently each time
	Size     int64
	Modified time.Time
}

// An origin says what an index was built from, and how that went.
type origin struct {
	Source     source
	At         time.Time
	Took       time.Duration
	Unreadable int // files and directories that were left out
}

func newSource(dir, lines string) (source, error) {
	path := dir + lines
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return source{}, err
	case lines == "" && !info.IsDir():
		return source{}, fmt.Errorf("%s is not a directory: use -lines to index a file's lines", path)
	case lines != "" && info.IsDir():
		return source{}, fmt.Errorf("%s is a directory: leave out -lines to index its files", path)
	}
	s := source{Lines: lines != "", Stream: !info.IsDir() && !info.Mode().IsRegular()}
	if s.Lines {
		s.Size, s.Modified = info.Size(), info.ModTime()
	}
	if s.Path, err = filepath.Abs(path); err == nil && !s.Stream {
		s.Path, err = filepath.EvalSymlinks(s.Path)
	}
	return s, err
}

func (s source) String() string {
	if s.Lines {
		return "the lines of " + s.Path
	}
	return "the files in " + s.Path
}

func (s source) samePlace(other source) bool { return s.Path == other.Path && s.Lines == other.Lines }

// unchangedSince is always true of a directory: only walking it would tell.
func (s source) unchangedSince(old source) bool {
	return !s.Stream && s.Size == old.Size && s.Modified.Equal(old.Modified)
}

// fill adds the source's entries to m.
func (s source) fill(m *index) (made origin, err error) {
	made = origin{Source: s, At: time.Now()}
	if s.Lines {
		err = addLines(m, s.Path)
	} else {
		made.Unreadable, err = addFiles(m, s.Path)
	}
	made.Took = time.Since(made.At)
	return made, err
}

func addFiles(m *index, root string) (unreadable int, err error) {
	skip := func(err error) error {
		log.Print(printable(err.Error()))
		unreadable++
		return nil
	}
	err = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil && path == root:
			return err
		case err != nil:
			return skip(err)
		case !d.Type().IsRegular():
			return nil
		}
		info, err := d.Info()
		if err != nil {
			return skip(err)
		}
		name, err := filepath.Rel(root, path)
		if err != nil {
			return err
		}
		return m.Set(filepath.ToSlash(name), uint64(info.Size()))
	})
	return unreadable, err
}

// maxLine is the longest key that a map takes.
const maxLine = 64 << 10

func addLines(m *index, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(transform.NewReader(f, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine+len("\r\n"))
	increment := func(n uint64, _ bool) (uint64, bbtree.Op) { return n + 1, bbtree.Put }

	number := 1
	for ; lines.Scan(); number++ {
		if _, _, err = m.Update(lines.Text(), increment); err != nil {
			break
		}
	}
	err = errors.Join(err, lines.Err())
	if errors.Is(err, bufio.ErrTooLong) || errors.Is(err, bbtree.ErrTooLarge) {
		return fmt.Errorf("%s:%d: the line is longer than 64 KiB", path, number)
	} else if err != nil {
		return fmt.Errorf("%s:%d: %w", path, number, err)
	}
	return nil
}
