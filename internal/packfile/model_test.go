package packfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/guardpage"
	"github.com/offheap-go/bbtree/simd"
)

// A model is a file's entries as sorted slices.
type model struct {
	types        Types
	keys, values [][]byte
}

type keyShape struct {
	name  string
	width int
	key   func(r *rand.Rand, i int) []byte
}

type valueShape struct {
	codec string
	width int
	value func(r *rand.Rand, i int) []byte
}

func be(x uint64) []byte { return binary.BigEndian.AppendUint64(nil, x) }

func letters(r *rand.Rand, alphabet string, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return b
}

var keyShapes = []keyShape{
	{"dense", 8, func(_ *rand.Rand, i int) []byte { return be(uint64(i)) }},
	{"stride", 8, func(_ *rand.Rand, i int) []byte { return be(uint64(i)<<12 + 7) }},
	{"gaps", 8, func(r *rand.Rand, i int) []byte { return be(uint64(3*i + r.IntN(3))) }},
	{"uniform", 8, func(r *rand.Rand, _ int) []byte { return be(r.Uint64()) }},
	{"magnitudes", 8, func(r *rand.Rand, _ int) []byte { return be(r.Uint64() >> r.IntN(65)) }},
	{"clusters", 8, func(r *rand.Rand, _ int) []byte { return be(r.Uint64N(9)<<61 - r.Uint64N(3000)) }},
	{"four", 4, func(r *rand.Rand, _ int) []byte { return be(r.Uint64() << 40)[:4] }},
	{"three", 3, func(r *rand.Rand, _ int) []byte { return be(r.Uint64())[:3] }},
	{"one", 1, func(r *rand.Rand, _ int) []byte { return be(r.Uint64())[:1] }},
	{"none", 0, func(*rand.Rand, int) []byte { return nil }},
	{"uuid", 16, func(r *rand.Rand, _ int) []byte { return append(be(r.Uint64()), be(r.Uint64())...) }},
	{"prefixes", Variable, func(r *rand.Rand, _ int) []byte { return letters(r, "\x00a\xff", r.IntN(12)) }},
	{"paths", Variable, func(r *rand.Rand, _ int) (key []byte) {
		for range 1 + r.IntN(5) {
			key = fmt.Appendf(key, "%s%d/", strings.Repeat("d", 15*r.IntN(4)), r.IntN(4))
		}
		return key
	}},
	{"long", Variable, func(r *rand.Rand, _ int) []byte {
		return append(bytes.Repeat([]byte{'k'}, 100*r.IntN(8)), letters(r, "ajkz", r.IntN(9))...)
	}},
	{"shared", Variable, func(r *rand.Rand, _ int) []byte {
		return append(bytes.Repeat([]byte{'k'}, 600), letters(r, "ajkz", 9)...)
	}},
}

var valueShapes = []valueShape{
	{"value uint64", 8, func(r *rand.Rand, i int) []byte { return le.AppendUint64(nil, r.Uint64()>>(i/50%65)) }},
	{"value struct{}", 0, func(*rand.Rand, int) []byte { return nil }},
	{"value int32", 4, func(r *rand.Rand, _ int) []byte { return le.AppendUint32(nil, uint32(r.IntN(9)-4)<<8) }},
	{"value string", Variable, func(r *rand.Rand, _ int) []byte { return letters(r, "ab", r.IntN(4)*r.IntN(2)*r.IntN(50)) }},
	{"value struct{A uint8; B uint64; C [40]byte; D [11]byte}", 60, func(r *rand.Rand, _ int) []byte {
		value := make([]byte, 60)
		if r.IntN(20) == 0 {
			value[r.IntN(60)] = byte(r.Uint32())
		}
		return value
	}},
	{"value [70]uint8", 70, func(r *rand.Rand, _ int) []byte { return letters(r, "\x00\x01", 70) }},
	{"value [70]int8", 70, func(r *rand.Rand, _ int) []byte { return letters(r, "\x00\xff", 70) }},
	{"value struct{A string; B uint16; C []int8}", Variable, func(r *rand.Rand, _ int) []byte {
		a, c := letters(r, "ab", r.IntN(3)), letters(r, "ab", r.IntN(2)*r.IntN(100))
		return slices.Concat([]byte{byte(len(a))}, a, letters(r, "\x00x", 2), []byte{byte(len(c))}, c)
	}},
	{`codec "own"`, Variable, func(r *rand.Rand, _ int) []byte { return letters(r, "\x00z", r.IntN(5)) }},
}

// newModel makes at most n entries.
func newModel(r *rand.Rand, keys keyShape, values valueShape, n int) model {
	m := model{types: Types{keys.name, values.codec, keys.width, values.width}}
	for i := range n {
		m.keys = append(m.keys, keys.key(r, i))
	}
	slices.SortFunc(m.keys, bytes.Compare)
	m.keys = slices.CompactFunc(m.keys, bytes.Equal)
	for i := range m.keys {
		m.values = append(m.values, values.value(r, i))
	}
	return m
}

func (m model) pack(t testing.TB) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := NewWriter(&out, m.types)
	must(t, err)
	for i, key := range m.keys {
		if err := w.Add(key, m.values[i]); err != nil {
			t.Fatal(err)
		}
	}
	must(t, w.Close())
	return slices.Clip(out.Bytes())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, data []byte, lazy bool) *File {
	t.Helper()
	f, err := FromBytes(data, lazy)
	must(t, err)
	return f
}

func (m model) rank(g entry.Gap) int {
	i, found := slices.BinarySearchFunc(m.keys, g.Key, bytes.Compare)
	if found && g.Side == entry.After {
		i++
	}
	return i
}

// near returns a stored key, or one just beside it.
func (m model) near(r *rand.Rand) []byte {
	if len(m.keys) == 0 {
		return be(r.Uint64())[:r.IntN(9)]
	}
	key := slices.Clone(m.keys[r.IntN(len(m.keys))])
	switch n := len(key); {
	case r.IntN(6) == 0:
		return append(key, letters(r, "\x00a\xff", 1+r.IntN(2))...)
	case n == 0, r.IntN(4) == 0:
	case r.IntN(3) == 0:
		return key[:r.IntN(n)]
	case r.IntN(2) == 0:
		key[n-1] += byte(2*r.IntN(2) - 1)
	default:
		key[r.IntN(n)] = byte(r.Uint32())
	}
	return key
}

func (m model) checkLookup(t testing.TB, f *File, key []byte) {
	i, want := slices.BinarySearchFunc(m.keys, key, bytes.Compare)
	value, found := f.Get(key, []byte("dst"))
	if found != want || f.Contains(key) != want || !bytes.HasPrefix(value, []byte("dst")) || found && !bytes.Equal(value[3:], m.values[i]) {
		t.Fatalf("Get(%q) = %q, %v; the model has it at %d, %v", key, value, found, i, want)
	}
	for _, side := range []entry.Side{entry.Before, entry.After} {
		if g := (entry.Gap{Key: key, Side: side}); f.Rank(g) != m.rank(g) {
			t.Fatalf("Rank(%q, side %d) = %d, want %d", key, side, f.Rank(g), m.rank(g))
		}
	}
}

// checkPlaces reads the entries on both sides of a gap.
func (m model) checkPlaces(t testing.TB, f *File, g entry.Gap) {
	expect := func(p Place, ok bool, i int, near []byte) {
		if ok != (0 <= i && i < len(m.keys)) || ok && (!bytes.Equal(f.Key(nil, p, near), m.keys[i]) || !bytes.Equal(f.AppendValue(nil, p), m.values[i])) {
			t.Fatalf("beside %q, side %d: %+v, %v is not entry %d", g.Key, g.Side, p, ok, i)
		}
	}
	rank := m.rank(g)
	p, ok := f.First(&g, &entry.Gap{Side: entry.End}, false)
	expect(p, ok, rank, g.Key)
	if p, ok = f.First(&entry.Gap{Side: entry.Start}, &g, true); ok {
		expect(f.At(rank-1), true, rank-1, nil)
	}
	expect(p, ok, rank-1, g.Key)
}

// checkWalk expects n entries, from the i-th on.
func (m model) checkWalk(t testing.TB, w *Walker, i, n, step int) {
	for ; n > 0; i, n = i+step, n-1 {
		if !w.Next() || !bytes.Equal(w.Key, m.keys[i]) || !bytes.Equal(w.Value, m.values[i]) {
			t.Fatalf("walking by %d, entry %d is %q: %q, want %q: %q", step, i, w.Key, w.Value, m.keys[i], m.values[i])
		}
		clear(w.Key) // they are the caller's to spoil
		clear(w.Value)
	}
	for range 2 {
		if w.Next() {
			t.Fatalf("walking by %d went past the end, to %q", step, w.Key)
		}
	}
}

func (m model) check(t testing.TB, r *rand.Rand, f *File, w *Walker) {
	n := len(m.keys)
	if f.Len() != n {
		t.Fatalf("Len = %d, want %d", f.Len(), n)
	}
	for range 20 + min(n, 500) {
		m.checkLookup(t, f, m.near(r))
		m.checkPlaces(t, f, entry.Gap{Key: m.near(r), Side: entry.Before + entry.Side(r.IntN(2))})
	}
	lanes := make([]Lane, 40)
	for i := range lanes {
		lanes[i].Key = m.near(r)
	}
	f.FindMany(lanes)
	for i := range lanes {
		want, present := f.Get(lanes[i].Key, nil)
		if got, found := f.ValueIn(&lanes[i], nil); found != present || !bytes.Equal(got, want) {
			t.Fatalf("FindMany has %q: %q, %v; Get has %q, %v", lanes[i].Key, got, found, want, present)
		}
	}
	if f.WantsNumberLanes() {
		m.checkManyNumbers(t, r, f)
	}
	for range 3 {
		lo, hi := entry.Gap{Key: m.near(r), Side: entry.After}, entry.Gap{Key: m.near(r), Side: entry.Before}
		from, to := m.rank(lo), m.rank(hi)
		w.Start(f, lo, hi, false)
		m.checkWalk(t, w, from, to-from, 1)
		w.Start(f, lo, hi, true)
		m.checkWalk(t, w, to-1, to-from, -1)
	}
	w.Start(f, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, true)
	m.checkWalk(t, w, n-1, n, -1)
	w.StartAt(f, 0)
	m.checkWalk(t, w, 0, n, 1)
	for _, outside := range []int{-1, n} {
		w.StartAt(f, outside)
		m.checkWalk(t, w, 0, 0, 1)
	}
}

func (m model) checkManyNumbers(t testing.TB, r *rand.Rand, f *File) {
	keys, found := make([]uint64, NumberLanes), make([]bool, NumberLanes)
	for i := range keys[1:] { // the last is 0, often below every key
		keys[i] = f.wordOf(m.near(r))
	}
	width := m.types.ValueWidth
	values := make([]byte, NumberLanes*width)
	f.GetManyNumbers(keys, values, found)
	for i, key := range keys {
		want, present := f.Get(appendWord(nil, key, m.types.KeyWidth), nil)
		if got := values[i*width:][:width]; found[i] != present || present && !bytes.Equal(got, want) {
			t.Fatalf("GetManyNumbers has %x: %q, %v; Get has %q, %v", key, got, found[i], want, present)
		}
	}
}

func eachLevel(t *testing.T, test func(t *testing.T)) {
	for _, k := range simd.Available() {
		t.Run(k.String(), func(t *testing.T) {
			defer simd.Use(k)()
			test(t)
		})
	}
}

func TestAgainstModel(t *testing.T) {
	sizes := []int{0, 1, 2, 63, 64, 65, 128, 700, 4096, 4097, 9000}
	if testing.Short() {
		sizes = []int{0, 1, 64, 65, 4097}
	}
	eachLevel(t, func(t *testing.T) {
		var w Walker // one for all files, as a pool would have it
		for k, keys := range keyShapes {
			t.Run(keys.name, func(t *testing.T) {
				r := rand.New(rand.NewPCG(uint64(k), uint64(simd.Level())))
				for s, size := range sizes {
					m := newModel(r, keys, valueShapes[(k+s)%len(valueShapes)], size)
					data := m.pack(t)
					m.check(t, r, open(t, data, false), &w)
					lazy := open(t, data, true)
					m.check(t, r, lazy, &w)
					if size > 0 && !lazy.trusted.Load() {
						t.Fatal("a lazy file still consults its ledger after every block was read")
					}
				}
			})
		}
	})
}

func TestFourLevelsWithPrefetching(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under an emulator")
	}
	for _, keys := range []keyShape{keyShapes[3], keyShapes[10]} {
		r := rand.New(rand.NewPCG(4, 4))
		m := newModel(r, keys, valueShapes[0], 64*64*64+1)
		data := m.pack(t)
		eachLevel(t, func(t *testing.T) {
			f := open(t, data, false)
			if f.Height() != 4 || f.coldLevels == 0 {
				t.Fatalf("height %d with %d cold levels", f.Height(), f.coldLevels)
			}
			m.check(t, r, f, new(Walker))
			m.check(t, r, open(t, data, true), new(Walker))
			f.coldLevels = 3 // as in a far larger file
			m.check(t, r, f, new(Walker))
		})
	}
}

func TestReadsStayInsideTheFileAndTheKey(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		filePage, keyPage := guardpage.New(t), guardpage.New(t)
		r := rand.New(rand.NewPCG(5, 5))
		for k, keys := range keyShapes {
			for _, size := range []int{1, 2, 5, 66} {
				m := newModel(r, keys, valueShapes[k%3], size)
				m.types.KeyCodec = "" // the shortest footer
				data := m.pack(t)
				if len(data) > len(filePage) {
					continue
				}
				for _, place := range [][]byte{filePage[:len(data)], filePage[len(filePage)-len(data):]} {
					copy(place, data)
					f := open(t, place, false)
					m.check(t, r, f, new(Walker))
					for gap := range 70 {
						key := m.near(r)
						end := len(keyPage) - gap
						m.checkLookup(t, f, append(keyPage[end-len(key):][:0], key...))
						m.checkLookup(t, f, append(keyPage[:0], key...))
					}
				}
			}
		}
	})
}

func TestLargestEntries(t *testing.T) {
	m := model{types: Types{"k", "value string", Variable, Variable}}
	m.keys, m.values = [][]byte{{}}, [][]byte{bytes.Repeat([]byte{'v'}, entry.MaxValue)}
	if testing.Short() {
		m.values[0] = m.values[0][:1<<17]
	}
	for i := range 200 {
		m.keys = append(m.keys, append(make([]byte, entry.MaxKey-2), byte(i/100), byte(i)))
		m.values = append(m.values, []byte{byte(i)})
	}
	data := m.pack(t)
	if extra := len(data) - len(m.values[0]); extra > 3*entry.MaxKey {
		t.Errorf("200 keys that differ in two bytes take %d bytes", extra)
	}
	m.check(t, rand.New(rand.NewPCG(6, 6)), open(t, data, false), new(Walker))
}

func TestReadsDoNotAllocate(t *testing.T) {
	for _, keys := range []keyShape{keyShapes[3], keyShapes[12]} {
		m := newModel(rand.New(rand.NewPCG(7, 7)), keys, valueShapes[7], 5000)
		f, w := open(t, m.pack(t), true), new(Walker)
		allocations := testing.AllocsPerRun(3, func() {
			var key, value [512]byte
			n := copy(key[:], m.keys[99])
			f.Get(key[:n], value[:0])
			for w.Start(f, entry.Gap{Key: key[:n], Side: entry.Before}, entry.Gap{Side: entry.End}, false); w.Next(); {
			}
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", keys.name, allocations)
		}
	}
}
