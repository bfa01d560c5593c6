// Package packed writes ordered maps that no longer change into small files,
// and reads them in place, from a mapping or from go:embed.
//
// A [Writer] takes entries in ascending order, in one pass. A [Map] reads as
// bbtree.Map does, with the same spans, cursors, codecs and errors, and can also
// find an entry by its index.
package packed

import (
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/view"
)

// Open maps the packed file at path and verifies all of it, unless it is given
// [Lazy]. It also takes bbtree.WithKeys and bbtree.WithValues, for a file that
// was written with them.
//
// A damaged or foreign file gives ErrCorrupt, a newer format ErrVersion, and
// other types than the writer's ErrType. If V is a struct that has gained fields,
// they read as zero.
//
// The file must not be changed while it is open. To publish a new one, write it
// under another name and rename it over the old.
func Open[K, V any](path string, opts ...bbtree.Option) (*Map[K, V], error) {
	m, err := view.OpenPacked[K, V]("packed.Open", opts, func(lazy bool) (*packfile.File, error) {
		return packfile.Open(path, lazy)
	})
	return (*Map[K, V])(m), err
}

// FromBytes is [Open] for a file that is in memory, as go:embed leaves one. It
// does not copy data, which must not be changed while the map is in use.
func FromBytes[K, V any](data []byte, opts ...bbtree.Option) (*Map[K, V], error) {
	m, err := view.OpenPacked[K, V]("packed.FromBytes", opts, func(lazy bool) (*packfile.File, error) {
		return packfile.FromBytes(data, lazy)
	})
	return (*Map[K, V])(m), err
}

// Lazy makes [Open] and [FromBytes] read only the two ends of the file. Each
// block is then verified when it is first used, and a read that meets a damaged
// one panics with an error that wraps ErrCorrupt. [Map.Check] verifies the rest.
func Lazy() bbtree.Option {
	return func(s *view.Settings) { s.For("Lazy", view.PackedMap).Lazy = true }
}
