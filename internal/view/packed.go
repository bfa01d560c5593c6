package view

import (
	"errors"
	"io"
	"sync"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
)

// OpenPacked returns the map in the packed file that open opens.
func OpenPacked[K, V any, Option ~func(*Settings)](caller string, options []Option, open func(lazy bool) (*packfile.File, error)) (*Map[K, V], error) {
	settings, err := Configure(caller, PackedMap, options)
	if err != nil {
		return nil, err
	}
	c, err := NewCodecs[K, V](&settings)
	if err != nil {
		return nil, err
	}
	f, err := open(settings.Lazy)
	if err != nil {
		return nil, err
	}
	if err := f.ReadAs(c.packedTypes()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	numbers := c.Keys.isInteger() && c.Values.shape == plan.Memory && f.HasNumbers()
	return &Map[K, V]{numbers: numbers, flip: c.Keys.flip, codecs: c, pack: f}, nil
}

func (c *Codecs[K, V]) packedTypes() packfile.Types {
	return packfile.Types{KeyCodec: c.Keys.Name, ValueCodec: c.Values.Name, KeyWidth: c.Keys.Width, ValueWidth: c.Values.Width}
}

// numberOf returns the encoding of an integer key, as a big-endian number.
func numberOf[K any](k *K, flip int64) uint64 {
	return uint64(wordOf(k, flip)^signBit) >> ((64 - 8*unsafe.Sizeof(*k)) & 63)
}

// getNumbers is Get for a map with numbers.
func (m *Map[K, V]) getNumbers(k K) (v V, found bool) {
	found = m.pack.GetNumbers(numberOf(&k, m.flip), memoryOf(&v))
	return v, found
}

func (m *Map[K, V]) atNumbers(index int) (k K, v V, ok bool) {
	setWord(&k, m.pack.NumbersAt(index, memoryOf(&v)), m.flip)
	return k, v, true
}

func (s *Span[K, V]) endNumbers(last bool) (k K, v V, ok bool) {
	word, ok := s.m.pack.FirstNumbers(s.lo.gap(), s.hi.gap(), last, memoryOf(&v))
	if ok {
		setWord(&k, word, s.m.flip)
	}
	return k, v, ok
}

func (m *Map[K, V]) getManyNumbers(keys []K, values []V, found []bool) {
	var space [packfile.NumberLanes]uint64
	for len(keys) > 0 {
		numbers := space[:min(len(keys), len(space))]
		for i := range numbers {
			numbers[i] = numberOf(&keys[i], m.flip)
		}
		n := len(numbers)
		clear(values[:n])
		m.pack.GetManyNumbers(numbers, unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), n*m.codecs.Values.Width), found)
		keys, values, found = keys[n:], values[n:], found[n:]
	}
}

// A packedConvoy is the keys that search a packed file together.
type packedConvoy struct {
	lanes [tree.MaxLanes]packfile.Lane
	keys  [tree.MaxLanes][]byte // space for their encodings
	value []byte
}

var packedConvoys = sync.Pool{New: func() any { return new(packedConvoy) }}

// getManyPacked is GetMany for a packed file, whose key codec cannot fail.
func (m *Map[K, V]) getManyPacked(keys []K, values []V, found []bool) {
	c, coders := packedConvoys.Get().(*packedConvoy), m.codecs
	for len(keys) > 0 {
		lanes := c.lanes[:min(len(keys), len(c.lanes))]
		for i := range lanes {
			c.keys[i], _ = coders.Keys.Append(c.keys[i][:0], &keys[i])
			lanes[i].Key = c.keys[i]
		}
		m.pack.FindMany(lanes)
		for i := range lanes {
			var v V
			if c.value, found[i] = m.pack.ValueIn(&lanes[i], c.value[:0]); found[i] {
				v = coders.Values.mustDecode(c.value)
			}
			values[i] = v
		}
		keys, values, found = keys[len(lanes):], values[len(lanes):], found[len(lanes):]
	}
	clear(c.lanes[:]) // they point into the file
	packedConvoys.Put(c)
}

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
