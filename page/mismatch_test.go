package page

import (
	"testing"
	"unsafe"
)

func TestMismatchAtEveryLengthAndPlace(t *testing.T) {
	var a, b [Size]byte
	for at := range 300 {
		b[at] = 0x80
		for size := range MaxInlineKey + 1 {
			x, y := unsafe.Pointer(&a), unsafe.Pointer(&b)
			if got, twin, want := mismatch(x, y, size), mismatchGo(x, y, size), min(at, size); got != want || twin != want {
				t.Fatalf("%d bytes that differ at %d: the kernel says %d, and its twin %d", size, at, got, twin)
			}
		}
		b[at] = 0
	}
}
