// Package source reads the entries of any file: a store, closed or crashed, or
// a packed file. Of a damaged one it reads those that salvage can vouch for.
package source

import (
	"errors"
	"io"
	"iter"
	"os"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/salvage"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
)

// A Source is an open file. Close it.
type Source struct {
	io.Closer
	Maps   []Map
	Packed bool
	// Salvaged is the account of a damaged file, or nil.
	Salvaged *salvage.Result
}

// A Map is one of a file's maps.
type Map struct {
	Name string
	store.Type
	Len int64
	// Between yields the entries between two gaps. Their bytes are reused.
	Between func(lo, hi entry.Gap, backward bool) iter.Seq2[[]byte, []byte]
}

// Each calls f with every entry in order, until it fails.
func (m Map) Each(f func(key, value []byte) error) error {
	for key, value := range m.Between(entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, false) {
		if err := f(key, value); err != nil {
			return err
		}
	}
	return nil
}

// IsPacked reports whether the file at path starts as a packed file does.
func IsPacked(path string) (bool, error) {
	file, err := disk.Open(path, os.O_RDONLY, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	start := make([]byte, len(packfile.Magic))
	n, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	return packfile.Sniff(start[:n]), nil
}

// Open opens a file and verifies all of it. Damage is an error.
func Open(path string, meter *show.Meter) (*Source, error) {
	meter.Begin("verifying", 0)
	defer meter.End()
	packed, err := IsPacked(path)
	if err != nil {
		return nil, err
	}
	if packed {
		f, err := packfile.Open(path, false)
		if err != nil {
			return nil, err
		}
		return &Source{Closer: f, Maps: []Map{ofPacked(f)}, Packed: true}, nil
	}
	s, err := store.Open(path, store.Options{ReadOnly: true})
	if err != nil {
		return nil, err
	}
	source := &Source{Closer: s}
	for _, m := range s.Maps() {
		source.Maps = append(source.Maps, OfTree(m.Name, m.Type, m.Tree))
	}
	return source, nil
}

// OpenAnyway is Open for a file that may be damaged.
func OpenAnyway(path string, meter *show.Meter) (*Source, error) {
	s, err := Open(path, meter)
	if errors.Is(err, fault.ErrCorrupt) {
		return Salvage(path, salvage.Options{ConfirmedOnly: true, Meter: meter})
	}
	return s, err
}

// Salvage reads what it can of a file into memory.
func Salvage(path string, options salvage.Options) (*Source, error) {
	packed, err := IsPacked(path)
	if err != nil {
		return nil, err
	}
	rescue := salvage.Store
	if packed {
		rescue = salvage.Packed
	}
	result, err := rescue(path, options)
	if err != nil {
		return nil, err
	}
	source := &Source{Closer: result, Packed: packed, Salvaged: result}
	for _, m := range result.Maps {
		source.Maps = append(source.Maps, OfTree(m.Name, m.Type, m.Tree))
	}
	return source, nil
}

// OfTree returns the map of a tree that nothing writes any more.
func OfTree(name string, mapType store.Type, t *tree.Tree) Map {
	return Map{name, mapType, int64(t.Len()), func(lo, hi entry.Gap, backward bool) iter.Seq2[[]byte, []byte] {
		return func(yield func(key, value []byte) bool) {
			var w tree.Walker
			w.Start(t, lo, hi, backward, false)
			drain(&w.Batch, w.Fill, yield)
		}
	}}
}

func ofPacked(f *packfile.File) Map {
	return Map{store.DefaultName, salvage.PackedType(f), int64(f.Len()), func(lo, hi entry.Gap, backward bool) iter.Seq2[[]byte, []byte] {
		return func(yield func(key, value []byte) bool) {
			var w packfile.Walker
			w.Start(f, lo, hi, backward)
			drain(&w.Batch, w.Fill, yield)
		}
	}}
}

func drain(batch *entry.Batch, fill func(used, most int), yield func(key, value []byte) bool) {
	const most = 256
	for fill(0, most); batch.Len > 0; fill(batch.Len, most) {
		for i := range batch.Len {
			if !yield(batch.Key(i), batch.Value(i)) {
				return
			}
		}
	}
}
