// Package disksim simulates power cuts and failing disks, for tests. It watches
// the real files of one directory and knows which of their bytes are durable.
package disksim

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/offheap-go/bbtree/internal/disk"
)

const sectorSize = 512

// An Image is the content of a directory, by file name.
type Image map[string][]byte

// Read returns the files in dir.
func Read(dir string) (Image, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	image := make(Image)
	for _, e := range entries {
		if image[e.Name()], err = os.ReadFile(filepath.Join(dir, e.Name())); err != nil {
			return nil, err
		}
	}
	return image, nil
}

// Write makes dir hold the image and nothing else.
func (image Image) Write(dir string) error {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	for name, content := range image {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Equal reports whether two images are the same.
func (image Image) Equal(other Image) bool { return maps.EqualFunc(image, other, bytes.Equal) }

// A file is what survives of one file, whatever its name.
type file struct{ durable []byte }

// A Disk watches a directory.
type Disk struct {
	dir    string
	before func(d *Disk, op disk.Op, name string) error
	// Stop ends the watch.
	Stop func()

	mu           sync.Mutex
	names        map[string]*file
	durableNames map[string]*file
}

// Watch takes the files in dir to be durable, and calls before ahead of each
// change to them, one at a time. If before fails, so does the change.
func Watch(dir string, before func(d *Disk, op disk.Op, name string) error) (*Disk, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	image, err := Read(dir)
	if err != nil {
		return nil, err
	}
	d := &Disk{dir: dir, before: before, names: make(map[string]*file)}
	for name, content := range image {
		d.names[name] = &file{content}
	}
	d.durableNames = maps.Clone(d.names)
	d.Stop = disk.Intercept(dir, d.intercept)
	return d, nil
}

func (d *Disk) intercept(op disk.Op, path string, do func() error) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name := filepath.Base(path)
	if err := d.before(d, op, name); err != nil {
		return &fs.PathError{Op: string(op), Path: path, Err: err}
	}
	// Syncs are only simulated, which keeps tests quick.
	switch op {
	case disk.OpSync:
		d.names[name].durable, err = os.ReadFile(path)
		return err
	case disk.OpWriteBack:
		return nil
	case disk.OpSyncDir:
		d.durableNames = maps.Clone(d.names)
		return nil
	}
	if err := do(); err != nil {
		return err
	}
	if op == disk.OpCreate && d.names[name] == nil {
		d.names[name] = new(file)
	} else if op == disk.OpRemove {
		delete(d.names, name)
	}
	return nil
}

// PowerCut returns one of the images that a power cut could leave now. Each
// name, size and sector that changed since it was synced is old or new, at
// random. Call it from before, or while nothing changes the files.
func (d *Disk) PowerCut(random *rand.Rand) (Image, error) {
	current, err := Read(d.dir)
	if err != nil {
		return nil, err
	}
	either := maps.Clone(d.durableNames)
	maps.Copy(either, d.names)
	image := make(Image)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		f := d.names[name]
		if random.IntN(2) == 0 {
			f = d.durableNames[name]
		}
		switch f {
		case nil:
		case d.names[name]:
			image[name] = mix(f.durable, current[name], random)
		default: // removed since
			image[name] = f.durable
		}
	}
	return image, nil
}

func mix(old, current []byte, random *rand.Rand) []byte {
	size := len(old)
	if random.IntN(4) > 0 {
		size = len(current)
	}
	mixed := make([]byte, size)
	copy(mixed, old)
	// Losing one sector in a hundred finds other faults than losing half.
	arrived := []float64{0, 0.5, 0.9, 0.99, 1}[random.IntN(5)]
	for start := 0; start < min(size, len(current)); start += sectorSize {
		if random.Float64() < arrived {
			copy(mixed[start:], current[start:min(start+sectorSize, len(current))])
		}
	}
	return mixed
}
