package salvage

import (
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/page"
)

// PackedType returns the type that a packed file's map would have in a store.
func PackedType(f *packfile.File) store.Type {
	t := f.Types()
	return store.Type{Key: t.KeyCodec, Value: t.ValueCodec, Layout: page.LayoutFor(t.KeyWidth, t.ValueWidth)}
}

// Packed rescues the leaves that a packed file's root still leads to; none can
// be read without its branch. Close the result.
func Packed(path string, options Options) (*Result, error) {
	f, err := packfile.Open(path, true)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	r := newResult()
	if err := r.copyPacked(f, options.Meter); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Result) copyPacked(f *packfile.File, meter *show.Meter) error {
	meter.Begin("salvaging", int64(f.Len()))
	defer meter.End()
	blocks, err := f.Survey()
	if err != nil {
		return err
	}
	for _, damage := range blocks.Damage {
		r.Damage = append(r.Damage, survey.Damage{Cause: survey.Cause(damage)})
	}
	m, err := r.addMap(store.Listing{Name: store.DefaultName, ID: 1, Type: PackedType(f)})
	if err != nil {
		return err
	}
	m.Listed = new(int64(f.Len()))
	var w packfile.Walker
	var last []byte // the last key read
	for index, lostFrom := 0, -1; index < f.Len(); index += packfile.LeafEntries {
		meter.Add(packfile.LeafEntries)
		if !startAt(&w, f, index) {
			if lostFrom < 0 {
				lostFrom = index
				m.Losses = append(m.Losses, Loss{Keys: new(show.Range)})
				if m.Recovered > 0 {
					m.Losses[len(m.Losses)-1].Keys.From = &show.Key{Bytes: append([]byte{}, last...), Of: m.codecs.Key}
				}
			}
			m.Losses[len(m.Losses)-1].What = fmt.Sprintf("entries %d to %d are damaged", lostFrom, min(index+packfile.LeafEntries, f.Len())-1)
			continue
		}
		if lostFrom >= 0 {
			lostFrom = -1
			m.Losses[len(m.Losses)-1].Keys.Below = &show.Key{Bytes: append([]byte{}, w.Key...), Of: m.codecs.Key}
		}
		for i := 0; i == 0 || i < packfile.LeafEntries && w.Next(); i++ {
			if err := m.put(w.Key, w.Value); err != nil {
				return err
			}
			last = append(last[:0], w.Key...)
		}
	}
	m.Entries = m.Recovered
	return nil
}

// startAt steps to an entry, and reports whether its leaf is sound.
func startAt(w *packfile.Walker, f *packfile.File, index int) (sound bool) {
	defer func() {
		cause := recover()
		if err, ok := cause.(error); cause != nil && (!ok || !errors.Is(err, fault.ErrCorrupt)) {
			panic(cause)
		}
	}()
	w.StartAt(f, index)
	return w.Next()
}
