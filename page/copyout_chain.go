package page

import (
	"strings"
	"unsafe"

	"github.com/offheap-go/bbtree/arena"
)

// Prefetch starts loading what is likely to be the start of the chain: most are
// slots in a row.
func (r Ref) Prefetch(table *arena.Table) {
	const most = 5
	for i := range arena.Slot(min(r.Len/bodySize+1, most)) {
		At(table, r.Head+i).Prefetch()
	}
}

// Clone returns the chain's bytes in an allocation of their own. Unlike make, a
// Builder does not clear it first.
func (r Ref) Clone(table *arena.Table) []byte {
	var all strings.Builder
	all.Grow(int(r.Len))
	for _, piece := range r.Pieces(table) {
		all.Write(piece)
	}
	return unsafe.Slice(unsafe.StringData(all.String()), all.Len())
}
