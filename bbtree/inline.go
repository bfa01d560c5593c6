package bbtree

// These also keep the engine inlinable in programs: see internal/view/inline.go.
var (
	_ Reader[uint64, uint64] = (*Map[uint64, uint64])(nil)
	_ Reader[string, string] = (*Snapshot[string, string])(nil)
)
