//go:build yields

package tree

import (
	"math/rand/v2"
	"runtime"
	"sync"
)

var onYield func()

// OnYield has f decide who runs at each yield, until restore is called. Nothing
// else may be using a tree.
func OnYield(f func()) (restore func()) {
	onYield = f
	return func() { onYield = nil }
}

// yield marks a window in which another goroutine could do harm, and under this
// tag often lets one run there.
func yield() {
	if onYield != nil {
		onYield()
	} else if rand.N(4) == 0 {
		runtime.Gosched()
	}
}

// A yieldingMutex may be held across a yield. Its waiters yield too, or the
// function given to OnYield could not run the holder.
type yieldingMutex struct{ sync.Mutex }

func (m *yieldingMutex) Lock() {
	for onYield != nil {
		if m.TryLock() {
			return
		}
		onYield()
	}
	m.Mutex.Lock()
}
