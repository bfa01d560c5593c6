//go:build !purego

package simd

import (
	"unsafe"

	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// Available lists the kernels that can run here, slowest first.
func Available() []Kernels { return available(cpuid.CPU.Supports) }

// available wants both packages to agree: only x/sys/cpu obeys GODEBUG and
// knows which systems fail to save the AVX-512 registers.
func available(supports func(...cpuid.FeatureID) bool) []Kernels {
	x86 := &cpu.X86
	if !supports(cpuid.AVX2, cpuid.BMI1, cpuid.BMI2, cpuid.POPCNT) ||
		!x86.HasAVX || !x86.HasAVX2 || !x86.HasBMI1 || !x86.HasBMI2 || !x86.HasPOPCNT {
		return []Kernels{Go}
	}
	if !supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512DQ, cpuid.AVX512VL) ||
		!x86.HasAVX512F || !x86.HasAVX512BW || !x86.HasAVX512DQ || !x86.HasAVX512VL {
		return []Kernels{Go, AVX2}
	}
	return []Kernels{Go, AVX2, AVX512}
}

// Each of these picks its variant itself, or jumps to its twin, which keeps
// the exported wrappers small enough to inline.

//go:noescape
func rank(column []int64, x int64) int

//go:noescape
func insert(c *Column, count, lane int, x uint16)

//go:noescape
func remove(c *Column, last, lane int, mask uint16)

//go:noescape
func prefetch(p unsafe.Pointer, lines int)

// A kernel jumps to its twin with the arguments in place, so they must agree.
var (
	_ = []func([]int64, int64) int{rank, rankGo}
	_ = []func(*Column, int, int, uint16){insert, insertGo, remove, removeGo}
	_ = []func(*Narrow, int, int, uint16) int{firstAtLeast, firstAtLeastGo}
)
