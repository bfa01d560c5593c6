package view

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/tree"
)

// OpenPacked returns the map in the packed file that open opens.
func OpenPacked[K, V any, Option ~func(*Settings)](caller string, options []Option, open func(lazy bool) (*packfile.File, error)) (*Packed[K, V], error) {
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
	numbers := c.Keys.isInteger() && (c.Values.shape == plan.Memory || c.Values.plan != nil && c.Values.plan.Padded) && f.HasNumbers()
	return &Packed[K, V]{m: Map[K, V]{numbers: numbers, codecs: c, pack: f}}, nil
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
	found = m.pack.GetNumbers(numberOf(&k, m.flip()), memoryOf(&v))
	return v, found
}

func (m *Map[K, V]) getManyNumbers(keys []K, values []V, found []bool) {
	var space [packfile.NumberLanes]uint64
	for len(keys) > 0 {
		numbers := space[:min(len(keys), len(space))]
		for i := range numbers {
			numbers[i] = numberOf(&keys[i], m.flip())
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
