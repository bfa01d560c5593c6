package cli

import (
	"io"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/store"
)

// writeStore writes maps as a clean store of full nodes.
func (a *app) writeStore(o output, maps []source.Map) (size int64, err error) {
	var parts []store.Part
	var entries int64
	for _, m := range maps {
		parts, entries = append(parts, store.Part{Name: m.Name, Type: m.Type, Each: a.metered(m)}), entries+m.Len
	}
	a.meter.Begin("writing", 2*entries) // WriteTo reads them twice
	defer a.meter.End()
	return o.write(func(w io.Writer) error {
		_, err := store.WriteTo(w, parts)
		return err
	})
}

// writePacked writes a map as a packed file.
func (a *app) writePacked(o output, m source.Map) (size int64, err error) {
	codecs := show.CodecsNamed(m.Key, m.Value)
	a.meter.Begin("packing", m.Len)
	defer a.meter.End()
	return o.write(func(to io.Writer) error {
		w, err := packfile.NewWriter(to, packfile.Types{
			KeyCodec: m.Key, KeyWidth: codecs.Key.Width(),
			ValueCodec: m.Value, ValueWidth: codecs.Value.Width(),
		})
		if err != nil {
			return err
		}
		if err := a.metered(m)(w.Add); err != nil {
			return err
		}
		return w.Close()
	})
}

func (a *app) metered(m source.Map) func(add func(key, value []byte) error) error {
	return func(add func(key, value []byte) error) error {
		return m.Each(func(key, value []byte) error {
			a.meter.Add(1)
			return add(key, value)
		})
	}
}

func (a *app) wrote(path string, size int64, maps ...source.Map) {
	var entries int64
	for _, m := range maps {
		entries += m.Len
	}
	in := ""
	if len(maps) != 1 {
		in = " in " + show.Some(int64(len(maps)), "map")
	}
	a.line("wrote %s: %s%s, %s", path, show.Some(entries, "entry"), in, show.Size(size))
}
