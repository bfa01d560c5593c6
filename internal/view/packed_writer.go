package view

import (
	"errors"
	"io"

	"github.com/offheap-go/bbtree/internal/packfile"
)

// A Writer encodes entries into a packed file.
type Writer[K, V any] struct {
	codecs *Codecs[K, V]
	file   *packfile.Writer

	// Encodings reach an io.Writer, and so would move these to the heap anyway.
	key                    K
	value                  V
	keyBuffer, valueBuffer buffer
}

// NewWriter starts a packed file.
func NewWriter[K, V any, Option ~func(*Settings)](to io.Writer, options []Option) (*Writer[K, V], error) {
	if to == nil {
		return nil, errors.New("bbtree: packed.NewWriter was given a nil writer")
	}
	settings, err := Configure("packed.NewWriter", PackedWriter, options)
	if err != nil {
		return nil, err
	}
	c, err := NewCodecs[K, V](&settings)
	if err != nil {
		return nil, err
	}
	file, err := packfile.NewWriter(to, c.packedTypes())
	if err != nil {
		return nil, err
	}
	return &Writer[K, V]{codecs: c, file: file}, nil
}

var errZeroWriter = errors.New("bbtree: the zero packed.Writer cannot be used; make one with NewWriter")

// Add appends an entry.
func (w *Writer[K, V]) Add(k K, v V) error {
	if w.file == nil {
		return errZeroWriter
	}
	w.key, w.value = k, v
	key, err := w.codecs.Keys.encode(&w.key, &w.keyBuffer)
	if err != nil {
		return err
	}
	value, err := w.codecs.Values.encode(&w.value, &w.valueBuffer)
	if err != nil {
		return err
	}
	return w.file.Add(key, value)
}

// Close finishes the file.
func (w *Writer[K, V]) Close() error {
	if w.file == nil {
		return errZeroWriter
	}
	return w.file.Close()
}
