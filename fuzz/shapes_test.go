package fuzz

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/codec"
)

// A shape turns numbers into entries that stress one part of the layouts.
type shape[K any, V comparable] struct {
	name    string
	keys    int // key takes the numbers below this
	key     func(n int) K
	value   func(serial int) V
	compare func(a, b K) int
	codecs  []bbtree.Option

	// narrow is Prefix or Leading, if the keys have either, with its model.
	narrow func(s bbtree.Span[K, V], k K, choice int) (bbtree.Span[K, V], filter[K])
}

// A player is a shape of any types.
type player interface {
	play(*testing.T, setup, *script)
	String() string
}

func (s shape[K, V]) String() string { return s.name }

func ordered[K cmp.Ordered, V comparable](name string, keys int, key func(int) K, value func(int) V) shape[K, V] {
	return shape[K, V]{name: name, keys: keys, key: key, value: value, compare: cmp.Compare[K]}
}

func text[V comparable](name string, keys int, key func(int) string, value func(int) V) shape[string, V] {
	s := ordered(name, keys, key, value)
	s.narrow = func(s bbtree.Span[string, V], k string, choice int) (bbtree.Span[string, V], filter[string]) {
		prefix := k[:len(k)-choice%(len(k)+1)]
		return s.Prefix(prefix), func(k string) bool { return strings.HasPrefix(k, prefix) }
	}
	return s
}

func mix(n int) uint64 { return uint64(n) * 0x9e3779b97f4a7c15 }

func nothing(int) struct{} { return struct{}{} }

// aroundEdges gathers keys on both sides of 0 and of the sign bit.
func aroundEdges(n int) uint64 { return uint64(n%2)<<63 + uint64(n/2) - 1000 }

func oddFloat(n int) float64 {
	special := []float64{math.NaN(), -math.NaN(), math.Inf(-1), math.Inf(1), 0, math.Copysign(0, -1), -5e-324, math.MaxFloat64}
	if n%16 == 0 {
		return special[n/16%len(special)]
	}
	return math.Float64frombits(mix(n))
}

func wideValue(serial int) (v [16]uint64) {
	for i := range v {
		v[i] = mix(serial + i)
	}
	return v
}

// anyLength returns values that are empty, short, about to spill, and about to
// need one more slot.
func anyLength(serial int) string {
	length := []int{0, 1, 8, 8, 8, 20, 55, 62, 100, 300, 985, 2500}[mix(serial)>>32%12]
	if length > 8 {
		length += serial % 20
	}
	return strings.Repeat(strconv.Itoa(serial)+",", length/2+1)[:length]
}

// fewBytes counts through every string of the bytes that padding and sign
// mistakes confuse, shortest first.
func fewBytes(n int) string {
	var key []byte
	for ; n > 0; n = (n - 1) / 4 {
		key = append(key, "\x00\x01\x80\xff"[(n-1)%4])
	}
	return string(key)
}

// fewBytesAfter puts those strings behind runs of one byte, of these lengths.
func fewBytesAfter(fill string, lengths ...int) func(int) string {
	return func(n int) string {
		const together = 85
		run := n / together
		return strings.Repeat(fill, lengths[run%len(lengths)]) + fewBytes(run/len(lengths)*together+n%together)
	}
}

func pathLike(n int) string {
	return fmt.Sprintf("%c/%s%d", 'a'+n/1700, strings.Repeat("usr/share/", n/100%9), n)
}

type event struct {
	Topic string `bbtree:"desc"`
	Name  string
	Seq   int16
}

var eventShape = shape[event, uint32]{
	name: "struct keys", keys: 4000,
	key:   func(n int) event { return event{fewBytes(n / 200), fewBytes(n / 5 % 40), int16(n%5 - 2)} },
	value: func(serial int) uint32 { return uint32(serial) },
	compare: func(a, b event) int {
		return cmp.Or(cmp.Compare(b.Topic, a.Topic), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Seq, b.Seq))
	},
	narrow: func(s bbtree.Span[event, uint32], k event, choice int) (bbtree.Span[event, uint32], filter[event]) {
		switch choice % 4 {
		case 0:
			return s.Leading(k, 1), func(e event) bool { return e.Topic == k.Topic }
		case 1:
			return s.Leading(k, 2), func(e event) bool { return e.Topic == k.Topic && e.Name == k.Name }
		case 2:
			return s.LeadingPrefix(k, 1), func(e event) bool { return strings.HasPrefix(e.Topic, k.Topic) }
		}
		return s.LeadingPrefix(k, 2), func(e event) bool { return e.Topic == k.Topic && strings.HasPrefix(e.Name, k.Name) }
	},
}

type cell struct {
	Row    uint8
	Column int16 `bbtree:"desc"`
}

var cellShape = shape[cell, [3]byte]{
	name: "three-byte entries", keys: 8000,
	key:     func(n int) cell { return cell{uint8(n / 32), int16(n%32-16) * 2047} },
	value:   func(serial int) [3]byte { return [3]byte{byte(serial), byte(serial >> 8), 0xff} },
	compare: func(a, b cell) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(b.Column, a.Column)) },
	narrow: func(s bbtree.Span[cell, [3]byte], k cell, _ int) (bbtree.Span[cell, [3]byte], filter[cell]) {
		return s.Leading(k, 1), func(c cell) bool { return c.Row == k.Row }
	},
}

// bigEndian is a user's codec, which keeps its promises.
type bigEndian struct{}

func (bigEndian) Name() string { return "big-endian" }

func (bigEndian) Append(dst []byte, v uint64) ([]byte, error) {
	return binary.BigEndian.AppendUint64(dst, v), nil
}

func (bigEndian) Decode(src []byte) (uint64, error) { return binary.BigEndian.Uint64(src), nil }

func (s shape[K, V]) with(codecs ...bbtree.Option) shape[K, V] {
	s.codecs = codecs
	return s
}

func descendingShape() shape[uint64, uint64] {
	flip := func(k uint64) uint64 { return ^k }
	keys, err := codec.KeyBy("descending", flip, flip)
	if err != nil {
		panic(err)
	}
	s := ordered("KeyBy", 6000, aroundEdges, mix).with(bbtree.WithKeys(keys))
	s.compare = func(a, b uint64) int { return cmp.Compare(b, a) }
	return s
}

var fixedShapes = []player{
	ordered("word pairs", 12000, aroundEdges, mix),
	ordered("pairs at every scale", 8000, func(n int) int64 { return int64(mix(n)) >> (n % 64) }, mix),
	ordered("clusters", 12000, func(n int) uint64 { return mix(n/37)>>8 + uint64(n%37) }, func(serial int) uint16 { return uint16(serial) }),
	ordered("signed set", 16000, func(n int) int64 { return int64(aroundEdges(n)) }, nothing),
	ordered("wide values", 4000, func(n int) int32 { return int32(mix(n) >> 32) }, wideValue),
	ordered("every int8", 256, func(n int) int8 { return int8(n) }, func(serial int) uint16 { return uint16(serial) }),
	ordered("floats", 6000, oddFloat, func(serial int) bool { return serial%3 == 0 }),
	cellShape,
	descendingShape(),
	shape[struct{}, uint64]{name: "one key", keys: 1, key: nothing, value: mix, compare: func(_, _ struct{}) int { return 0 }},
}

var slottedShapes = []player{
	text("few bytes", 8000, fewBytes, mix),
	text("runs of zeros", 5000, fewBytesAfter("\x00", 0, 4, 7, 13, 30, 61), nothing),
	text("runs of 0xff", 3000, fewBytesAfter("\xff", 5, 66, 130, 200), anyLength),
	text("paths", 6000, pathLike, anyLength),
	text("around the spill", 2500, fewBytesAfter("x", 244, 251, 254, 0), anyLength),
	text("spilled", 800, fewBytesAfter("y", 300, 990, 2000), mix),
	ordered("long values", 2000, mix, anyLength),
	ordered("user codecs", 5000, aroundEdges, mix).with(bbtree.WithKeys[uint64](bigEndian{}), bbtree.WithValues[uint64](bigEndian{})),
	eventShape,
	shape[[]byte, [16]uint64]{
		name: "byte slices", keys: 3000, value: wideValue, compare: bytes.Compare,
		key: func(n int) []byte { return []byte(fewBytesAfter("\x80", 0, 6, 180)(n)) },
	},
}
