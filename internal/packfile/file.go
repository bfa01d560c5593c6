package packfile

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/page"
)

// A File is an open packed file. Its methods may be called concurrently.
//
// Reads panic with an error that wraps fault.ErrClosed after Close, and with
// one that wraps fault.ErrCorrupt when they meet damage in a lazy file.
type File struct {
	closed uint64 // first, for its alignment
	descent
	firstWord     uint64 // the first key, if keys are words
	numbersWidth  int    // the values' width if all their fields are numbers, else Variable
	wordKeys      bool
	numberPerWord bool
	converter     *schema.Converter // nil unless values have gained fields
	trusted       atomic.Bool       // every block has been verified
	footer

	data       []byte
	footerFrom int
	ledger     ledger
	mapping    *mapping // nil if data is the caller's
	path       string
}

// Open maps the file at path. Unless lazy, it verifies every block first.
func Open(path string, lazy bool) (*File, error) {
	m, err := mapPath(path)
	if err != nil {
		return nil, err
	}
	f := &File{data: m.data, mapping: m, path: path}
	if err := f.start(lazy); err != nil {
		m.unmap()
		return nil, err
	}
	// A reader may outlast Close, so the addresses stay until none can be left.
	runtime.AddCleanup(f, (*mapping).unmap, m)
	return f, nil
}

func mapPath(path string) (m *mapping, err error) {
	// Opening a named pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("open %s: not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.Size() == 0:
		return nil, fmt.Errorf("%s: %w", path, corrupt("an empty file is not a packed file"))
	case info.Size() > math.MaxInt:
		return nil, fmt.Errorf("%s: %w: %d bytes do not fit the address space", path, fault.ErrFull, info.Size())
	}
	if m, err = mapFile(file, int(info.Size())); err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	return m, nil
}

// FromBytes is Open for a file in memory, which must not change afterwards.
func FromBytes(data []byte, lazy bool) (*File, error) {
	f := &File{data: data}
	if err := f.start(lazy); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) start(lazy bool) error {
	return f.guarded(func() (err error) {
		if f.footer, f.footerFrom, err = readFooter(f.data, f.fetch); err != nil {
			return err
		}
		f.descent = newDescent(f.blockOf(f.rootClaim()), f.entries)
		f.numbersWidth = numbersWidth(f.fields)
		if f.wordKeys = f.types.hasWordKeys(); f.wordKeys {
			f.firstWord = toWord(f.firstKey)
			f.numberPerWord = len(f.fields) == 1 && f.fields[0].kind == numberField
		}
		if lazy {
			f.ledger.init(f.entries)
			return nil
		}
		if f.mapping != nil {
			if err := f.mapping.fetchAll(); err != nil {
				return err
			}
		}
		return f.verifyAll()
	})
}

// fetch makes some of the file's bytes readable.
func (f *File) fetch(start, end int) error {
	if f.mapping == nil {
		return nil
	}
	return f.mapping.fetch(start, end)
}

// guarded runs a verification. It names the file in the error, and allows for
// the file being closed, cut short or unreadable meanwhile.
func (f *File) guarded(verify func() error) (err error) {
	defer func() {
		if f.Closed() {
			err = fault.ErrClosed
		} else if errors.Is(err, osmem.ErrFault) {
			err = corrupt("%v", err)
		}
		if err != nil && f.path != "" {
			err = fmt.Errorf("%s: %w", f.path, err)
		}
	}()
	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
	return verify()
}

// Types says what the file's entries are.
func (f *File) Types() Types { return f.types }

// Len returns the number of entries.
func (f *File) Len() int {
	f.mustBeOpen()
	return f.entries
}

// Height returns the number of levels: 0 if the file has no entries.
func (f *File) Height() int { return f.height }

// Size returns the file's length in bytes.
func (f *File) Size() int64 { return int64(len(f.data)) }

// Check verifies the whole file again, and returns the first damage it finds.
func (f *File) Check() error {
	return f.guarded(func() error {
		if _, _, err := readFooter(f.data, f.fetch); err != nil {
			return err
		}
		if err := f.verifyAll(); err != nil || f.converter == nil {
			return err
		}
		return f.checkConversions()
	})
}

// Close lets go of the file. Further calls do nothing.
func (f *File) Close() error {
	if atomic.SwapUint64(&f.closed, 1) != 0 || f.mapping == nil {
		return nil
	}
	defer runtime.KeepAlive(f)
	f.mapping.linger.Begin(f.Size())
	return f.mapping.release()
}

// Closed reports whether Close has been called.
func (f *File) Closed() bool { return !f.Guard().Holds() }

// Guard holds until Close.
func (f *File) Guard() page.Guard { return page.WhileZero(&f.closed) }

// mustBeOpen ends every read: it vouches for the bytes that were read, and
// keeps them mapped until then.
func (f *File) mustBeOpen() {
	if f.Closed() {
		panic(fault.ErrClosed)
	}
}
