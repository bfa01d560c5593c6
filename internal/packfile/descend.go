package packfile

import (
	"github.com/offheap-go/bbtree/simd"
)

// A descent is a search through several levels, which the assembly makes in one
// call. The loops in search.go are its twins: they serve other CPUs, and lazy
// files until every block is verified.
type descent struct {
	root       block // where it starts
	height     int   // how many levels it searches
	lowest     int   // where it ends
	coldLevels int   // how many of its last levels are too large to stay in the cache
	kernels    simd.Kernels
}

// maxPrefetch is how much of a cold block is fetched before it is searched.
const maxPrefetch = 2048

// warmSlots is the most slots that a level may have without being cold.
const warmSlots = 50_000

func newDescent(root block, entries int) descent {
	if entries == 0 {
		return descent{}
	}
	d := descent{root: root, height: heightFor(entries), kernels: simd.Level()}
	for slotsAt(d.coldLevels, entries) > warmSlots {
		d.coldLevels++
	}
	return d
}

func (f *File) hasKernels() bool { return hasAssembly && f.kernels >= simd.AVX2 }

// usesAssembly reports whether a descent may, since that verifies no block.
func (f *File) usesAssembly() bool { return f.hasKernels() && f.trusted.Load() }
