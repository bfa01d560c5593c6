//go:build purego || !(amd64 || arm64)

package simd

func firstAtLeast(column *Narrow, from, to int, x uint16) int {
	return firstAtLeastGo(column, from, to, x)
}
