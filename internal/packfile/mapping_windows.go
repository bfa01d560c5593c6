package packfile

import (
	"os"
	"sync"

	"github.com/offheap-go/bbtree/internal/osmem"
)

// A mapping holds a file's bytes outside the Go heap. Windows cannot take a
// view of a file away from under a reader without a fault, nor delete a file
// that has one, so the bytes are a copy. Each is fetched before it is verified.
type mapping struct {
	data   []byte
	region osmem.Region
	linger osmem.Linger

	file      *os.File
	closeFile func() error // once
	whole     bool         // everything has been fetched
}

// mapFile takes the file over.
func mapFile(file *os.File, size int) (*mapping, error) {
	region, err := osmem.Map(size)
	if err != nil {
		return nil, err
	}
	return &mapping{data: region.Bytes, region: region, file: file, closeFile: sync.OnceValue(file.Close)}, nil
}

// fetch copies a part of the file. Readers that fetch it together store the same bytes.
func (m *mapping) fetch(start, end int) (err error) {
	if !m.whole {
		_, err = m.file.ReadAt(m.data[start:end], int64(start))
	}
	return err
}

// fetchAll comes before any reader.
func (m *mapping) fetchAll() error {
	if err := m.fetch(0, len(m.data)); err != nil {
		return err
	}
	m.whole = true
	return m.closeFile()
}

// release keeps the bytes until unmap. Windows would discard them page by page,
// and a reader that races Close can survive zeros but not a mix of both.
func (m *mapping) release() error { return m.closeFile() }

func (m *mapping) unmap() {
	_, _ = m.closeFile(), m.region.Unmap() // nobody is left to tell
	m.linger.End()
}
