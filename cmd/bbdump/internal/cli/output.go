package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/store"
)

// An output is a file to be made. It appears whole or not at all.
type output struct {
	path  string
	force bool
}

// planOutput refuses, before any work is done, an output that cannot be written.
func (a *app) planOutput(path, input string) (output, error) {
	o := output{path, a.force}
	if path == "-" {
		return o, usagef("the output must be a file, not standard output")
	}
	existing, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
		return o, err
	} else if err != nil {
		return o, err
	}
	resolved, _ := filepath.EvalSymlinks(input) // a missing input is reported when it is read
	for _, own := range []string{input, store.Version1LogPath(resolved)} {
		if info, err := os.Stat(own); err == nil && os.SameFile(info, existing) {
			return o, usagef("%s is the input, which is never changed", path)
		}
	}
	switch {
	case !existing.Mode().IsRegular():
		return o, usagef("%s is not a regular file", path)
	case !a.force:
		return o, usagef("%s exists; pass --force to replace it", path)
	}
	if o.path, err = filepath.EvalSymlinks(path); err != nil {
		return o, err
	}
	return o, o.checkUnused()
}

// checkUnused refuses a store whose writer would go on writing a file with no name.
func (o output) checkUnused() error {
	file, err := store.OpenFile(o.path, store.Options{ReadOnly: true})
	if errors.Is(err, fault.ErrLocked) {
		return fmt.Errorf("%s cannot be replaced while a writer has it open", o.path)
	} else if err == nil {
		return store.CloseFile(file)
	}
	return nil
}

// write fills a temporary file, and gives it the output's name.
func (o output) write(fill func(io.Writer) error) (size int64, err error) {
	file, err := os.CreateTemp(filepath.Dir(o.path), ".bbdump-*")
	if err != nil {
		return 0, fmt.Errorf("creating %s: %w", o.path, errors.Unwrap(err))
	}
	discard := func() {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	defer discard()
	defer onInterrupt(discard)()

	buffered := bufio.NewWriterSize(file, 1<<20)
	if err := fill(buffered); err != nil {
		return 0, err
	}
	if err := buffered.Flush(); err != nil {
		return 0, err
	}
	size, err = file.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return 0, err
	}
	if err := o.name(file.Name()); err != nil {
		return 0, err
	}
	return size, disk.SyncName(o.path)
}

// name gives a file the output's name, unless somebody has taken that since planOutput.
func (o output) name(temporary string) error {
	if o.force {
		if err := o.checkUnused(); err != nil {
			return err
		}
	} else if os.Link(temporary, o.path) == nil {
		return os.Remove(temporary)
	} else if _, err := os.Lstat(o.path); err == nil { // else the file system has no links
		return &fs.PathError{Op: "create", Path: o.path, Err: fs.ErrExist}
	}
	return os.Rename(temporary, o.path)
}

// onInterrupt has a signal that ends the process call clean first, until stop is called.
func onInterrupt(clean func()) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	var watching sync.WaitGroup
	watching.Go(func() {
		if caught, ok := (<-signals).(syscall.Signal); ok {
			clean()
			os.Exit(128 + int(caught))
		}
	})
	return func() {
		signal.Stop(signals)
		close(signals)
		watching.Wait() // so that what clean has made fail is not reported
	}
}
