package packed

import "github.com/offheap-go/bbtree/bbtree"

// These also keep the engine inlinable in programs: see internal/view/inline.go.
var (
	_ bbtree.Reader[uint64, uint64] = (*Map[uint64, uint64])(nil)
	_ bbtree.Reader[string, string] = (*Map[string, string])(nil)
)
