//go:build !amd64

package page

import "sync/atomic"

// fenceAfterLatch keeps later stores from showing before the latch does. A
// compare-and-swap alone does not on arm64 without LSE.
func fenceAfterLatch(word *uint64) { atomic.LoadUint64(word) }

func storeRelease(word *uint64, value uint64) { atomic.StoreUint64(word, value) }
