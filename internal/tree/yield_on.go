//go:build yields

package tree

import (
	"math/rand/v2"
	"runtime"
)

// yield marks a window in which another goroutine could do harm, and under this
// tag often lets one run there.
func yield() {
	if rand.N(4) == 0 {
		runtime.Gosched()
	}
}
