// Package simd holds the vector kernels that search and shift sorted columns
// of integers, and knows which of them this CPU can run.
//
// Programs need only [Level]. The rest serves the engine and may change.
//
// Every kernel has a twin in Go, which runs on other CPUs and in builds with
// the purego tag. GODEBUG settings such as cpu.avx512f=off are obeyed.
package simd

import "slices"

// Kernels names one implementation of the kernels.
type Kernels uint8

// The implementations. Assembly compares against these numbers.
const (
	Go Kernels = iota
	NEON
	AVX2
	AVX512
)

// String returns "go", "neon", "avx2" or "avx512".
func (k Kernels) String() string {
	return [...]string{Go: "go", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}[k]
}

var active = slices.Max(Available())

// Level returns the kernels in use.
func Level() Kernels { return active }

// Use switches to k, one of [Available], until restore is called. It is for
// tests: nothing else may be running, and a map keeps the kernels that it was
// made with.
func Use(k Kernels) (restore func()) {
	if !slices.Contains(Available(), k) {
		panic("simd: " + k.String() + " is not available")
	}
	previous := active
	active = k
	return func() { active = previous }
}
