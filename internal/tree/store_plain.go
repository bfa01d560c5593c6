//go:build amd64 && !race

package tree

import "unsafe"

// StoreRelease is a.Store for a store that later loads may overtake, which here spares a fence.
//
// Safety: each of package atomic's types is its value, after fields of no size.
func StoreRelease[A Storer[S, T], S, T any](a A, value T) { *(*T)(unsafe.Pointer(a)) = value }
