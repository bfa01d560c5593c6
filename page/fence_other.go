//go:build !amd64 && (purego || !arm64)

package page

import "sync/atomic"

// fenceLoads completes earlier loads before a later atomic one: they cannot
// pass this store, and neither can it.
func fenceLoads() {
	var private uint32
	atomic.StoreUint32(&private, 0)
}
