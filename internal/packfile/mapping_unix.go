//go:build unix

package packfile

import (
	"os"

	"github.com/edsrzf/mmap-go"

	"github.com/offheap-go/bbtree/internal/osmem"
)

// A mapping holds a file's bytes outside the Go heap.
type mapping struct {
	data   mmap.MMap
	linger osmem.Linger
}

// mapFile takes the file over.
func mapFile(file *os.File, size int) (*mapping, error) {
	data, err := osmem.MapRegion(file, size, mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // it was only read, and the mapping outlives it
	return &mapping{data: data}, nil
}

// fetch leaves the work to page faults.
func (m *mapping) fetch(_, _ int) error { return nil }

// fetchAll asks for huge pages, which a lazy reader would not want: each first
// touch then reads megabytes.
func (m *mapping) fetchAll() error {
	osmem.PreferHuge(m.data)
	return nil
}

// release lets go of the file, and leaves its addresses readable.
func (m *mapping) release() error { return osmem.Blank(m.data) }

func (m *mapping) unmap() {
	_ = m.data.Unmap() // nobody is left to tell
	m.linger.End()
}
