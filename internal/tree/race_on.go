//go:build race

package tree

import (
	"runtime"
	"unsafe"
)

// The race detector does not watch mapped memory, so it is told here that a
// write happens before the reads that see it.

func (t *Tree) raceRelease() { runtime.RaceReleaseMerge(unsafe.Pointer(&t.origin.table)) }

func (t *Tree) raceAcquire() { runtime.RaceAcquire(unsafe.Pointer(&t.origin.table)) }
