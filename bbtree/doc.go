// Package bbtree is an ordered map that lives outside the Go heap, so that
// millions of entries cost the garbage collector nothing.
//
//	m := bbtree.New[string, uint64]() // or bbtree.Open, for warm restarts
//	defer m.Close()
//
//	err := m.Set("usr/bin/go", 7)
//	size, ok := m.Get("usr/bin/go")
//	for path, size := range m.Prefix("usr/bin/").All() { ... }
//
// # Keys and values
//
// Entries are stored encoded, so whatever a map returns is the caller's own
// copy. Numbers, strings, byte slices, times, addresses, and structs and arrays
// of these need no set-up; package codec has the details, and ways to store
// anything else. An encoded key may take 64 KiB, and a value 64 MiB.
//
// # Concurrency
//
// Every method of a [Map] may be called from any goroutine. Readers take no
// locks and write no shared memory. Each read or write of a single key, each
// Min, Max and pop, Clear, Commit and Snapshot happens at one instant between its
// call and its return. A write that returns an error has changed nothing.
// SetMany, Insert, DeleteRange and DeleteFunc are series of such writes, and may
// stop part way. Len and Stats may lag writes that have not yet returned.
//
// No lock is held while a loop's body, a callback or a codec runs. They may call
// any method, and if they panic the map is left whole.
//
// A loop or cursor yields keys strictly in order. A key that is present
// throughout comes exactly once, and the loop's own writes are seen. For the
// entries of one moment, loop over a [Snapshot].
//
// # Errors
//
// Reads return no errors. They panic, recoverably, with an error that wraps
// [ErrClosed] after Close, or [ErrDecode] if a codec cannot decode what is
// stored. A key that is too large, or that its codec refuses, reads as absent.
package bbtree
