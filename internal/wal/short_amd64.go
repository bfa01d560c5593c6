//go:build !purego

package wal

import "golang.org/x/sys/cpu"

var hasShortKernel = cpu.X86.HasSSE42

// encodeShort is Log.write for a record whose kind and three uvarints are the four
// bytes of head. It sums what it copies, in one pass. See BenchmarkPut.
//
//go:noescape
func encodeShort(dst *byte, seed, head uint32, key, value []byte)
