package packfile

import (
	"unsafe"

	"github.com/offheap-go/bbtree/simd"
)

// A descent is what the assembly needs to search from the root to a leaf in one
// call. The loops in search.go are its twins: they serve other CPUs, and lazy
// files until every block is verified.
type descent struct {
	root       block
	height     int
	coldLevels int // the lowest levels, too large to stay in the CPU's cache
	kernels    simd.Kernels
}

// What the generator of the assembly needs besides the headers.
const (
	DescentRootOffset    = int(unsafe.Offsetof(descent{}.root))
	DescentHeightOffset  = int(unsafe.Offsetof(descent{}.height))
	DescentColdOffset    = int(unsafe.Offsetof(descent{}.coldLevels))
	DescentKernelsOffset = int(unsafe.Offsetof(descent{}.kernels))

	// MaxPrefetch is how much of a cold block is fetched before it is searched.
	MaxPrefetch = 2048
)

// warmSlots is the most slots that a level may have without being cold.
const warmSlots = 50_000

func newDescent(root block, entries int) descent {
	d := descent{root: root, height: heightFor(entries), kernels: simd.Level()}
	for slotsAt(d.coldLevels, entries) > warmSlots {
		d.coldLevels++
	}
	return d
}

func (f *File) usesAssembly() bool {
	return hasAssembly && f.kernels >= simd.AVX2 && f.trusted.Load()
}
