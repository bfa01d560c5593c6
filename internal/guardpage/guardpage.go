// Package guardpage gives tests memory between two unreadable pages, so that
// an access one byte too far faults.
package guardpage

import (
	"os"
	"testing"

	"github.com/edsrzf/mmap-go"
)

// New returns one guarded page, which lasts until the test ends.
func New(t testing.TB) []byte {
	t.Helper()
	size := os.Getpagesize()
	pages, err := mmap.MapRegion(nil, 3*size, mmap.RDWR, mmap.ANON, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pages.Unmap() })
	for _, guard := range [][]byte{pages[:size], pages[2*size:]} {
		if err := forbid(guard); err != nil {
			t.Fatal(err)
		}
	}
	return pages[size : 2*size : 2*size]
}
