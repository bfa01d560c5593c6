package packed

import (
	"io"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/view"
)

// A Writer writes a packed file in one pass, without seeking. Its memory grows
// only with the height of the tree. It is for one goroutine.
type Writer[K, V any] view.Writer[K, V]

// NewWriter starts a packed file on w, which need not be buffered. It takes the
// options bbtree.WithKeys and bbtree.WithValues.
func NewWriter[K, V any](w io.Writer, opts ...bbtree.Option) (*Writer[K, V], error) {
	writer, err := view.NewWriter[K, V](w, opts)
	return (*Writer[K, V])(writer), err
}

// Add appends an entry. A key that is not above the one before it, in the map's
// order, gives ErrOrder.
//
// An entry that is refused leaves no trace, and the writer goes on. Once the
// underlying writer has failed, every Add and Close returns its error.
func (w *Writer[K, V]) Add(k K, v V) error { return (*view.Writer[K, V])(w).Add(k, v) }

// Close finishes the file, which cannot be opened until then. It neither syncs
// nor closes the underlying writer. Closing again returns the same result.
func (w *Writer[K, V]) Close() error { return (*view.Writer[K, V])(w).Close() }
