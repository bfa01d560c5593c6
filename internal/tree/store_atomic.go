//go:build !amd64 || race

package tree

// StoreRelease is a.Store for a store that later loads may overtake.
func StoreRelease[A Storer[S, T], S, T any](a A, value T) { a.Store(value) }
