package packfile

import (
	"io"
	"os"

	"github.com/offheap-go/bbtree/internal/osmem"
)

// A mapping holds a file's bytes outside the Go heap. Windows cannot take a
// view of a file away from under a reader without a fault, nor delete a file
// that has one, so the bytes are a copy.
type mapping struct {
	data   []byte
	region osmem.Region
	linger osmem.Linger
}

func mapFile(file *os.File, size int) (*mapping, error) {
	region, err := osmem.Map(size)
	if err != nil {
		return nil, err
	}
	m := &mapping{data: region.Bytes, region: region}
	if _, err := io.ReadFull(file, m.data); err != nil {
		m.unmap()
		return nil, err
	}
	return m, nil
}

func (m *mapping) expectFullRead() {}

// release keeps the bytes until unmap. Windows would discard them page by page,
// and a reader that races Close can survive zeros but not a mix of both.
func (m *mapping) release() error { return nil }

func (m *mapping) unmap() {
	_ = m.region.Unmap() // nobody is left to tell
	m.linger.End()
}
