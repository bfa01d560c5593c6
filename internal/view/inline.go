package view

// The compiler inlines the engine's small functions into a program's
// instantiations only if each package on the way has inlined them itself. So this
// package and each face instantiate the generic code once, whole.
var (
	_ handle = (*Map[uint64, uint64])(nil)
	_ handle = (*Map[string, string])(nil)
)
