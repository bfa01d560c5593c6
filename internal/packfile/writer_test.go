package packfile

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
)

func TestRefusedEntryLeavesNoTrace(t *testing.T) {
	m := newModel(rand.New(rand.NewPCG(12, 12)), keyShapes[3], valueShapes[4], 130)
	var out bytes.Buffer
	w, err := NewWriter(&out, m.types)
	must(t, err)
	greatest, hugeKey, hugeValue := be(1<<64-1), make([]byte, entry.MaxKey+1), make([]byte, entry.MaxValue+1)
	for i, key := range m.keys {
		value := m.values[i]
		must(t, w.Add(key, value))
		for _, refused := range []struct{ got, want error }{
			{w.Add(key, value), fault.ErrOrder},
			{w.Add(be(0), value), fault.ErrOrder},
			{w.Add(hugeKey, value), fault.ErrTooLarge},
			{w.Add(greatest, hugeValue), fault.ErrTooLarge},
			{w.Add(greatest[:7], value), fault.ErrType},
			{w.Add(greatest, value[1:]), fault.ErrType},
		} {
			if !errors.Is(refused.got, refused.want) {
				t.Fatalf("got %v, want %v", refused.got, refused.want)
			}
		}
	}
	must(t, errors.Join(w.Close(), w.Close()))
	if err := w.Add(greatest, m.values[0]); !errors.Is(err, fault.ErrClosed) {
		t.Errorf("Add after Close: %v", err)
	}
	if !bytes.Equal(out.Bytes(), m.pack(t)) {
		t.Error("the file differs from one that met no refusals")
	}
}

// A flakyWriter fails once, when it has taken room bytes.
type flakyWriter struct {
	room       int
	wroteAfter bool
}

var errFlaky = errors.New("no space")

func (w *flakyWriter) Write(p []byte) (int, error) {
	room := w.room
	if w.room -= len(p); room >= 0 && w.room < 0 {
		return room, errFlaky
	}
	w.wroteAfter = w.wroteAfter || room < 0
	return len(p), nil
}

func TestWriteErrorSticks(t *testing.T) {
	m := newModel(rand.New(rand.NewPCG(13, 13)), keyShapes[10], valueShapes[3], 10_000)
	for _, room := range []int{0, 70_000, len(m.pack(t)) - 1} {
		to := &flakyWriter{room: room}
		w, err := NewWriter(to, m.types)
		must(t, err)
		for i, key := range m.keys {
			previous := err
			if err = w.Add(key, m.values[i]); previous != nil && !errors.Is(err, errFlaky) {
				t.Fatalf("Add after a failure: %v", err)
			}
		}
		if first, second := w.Close(), w.Close(); !errors.Is(first, errFlaky) || !errors.Is(second, errFlaky) || to.wroteAfter {
			t.Errorf("room for %d: Close gives %v, then %v; wrote on: %v", room, first, second, to.wroteAfter)
		}
	}
}

func TestWriterMemoryDoesNotGrow(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	w, err := NewWriter(io.Discard, Types{"key string", "value string", Variable, Variable})
	must(t, err)
	large, before := make([]byte, 1<<20), heap()
	for i := range uint64(300_000) {
		value := be(i)
		if i < 60 {
			value = large
		}
		must(t, w.Add(be(i), value))
	}
	if grown := heap() - before; grown > 100<<10 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	runtime.KeepAlive(large)
	must(t, w.Close())
}

func TestColumnsTakeTheLeastWidth(t *testing.T) {
	const codec = "value struct{Zero, Same, Near, Round, Signed, Early uint64}"
	m := newModel(nil, keyShapes[0], valueShape{codec, 48, func(_ *rand.Rand, i int) (value []byte) {
		n := uint64(i)
		for _, x := range []uint64{0, 1 << 40, 1<<50 + 300*n, n << 32, n - 30, uint64(max(3-i, 0))} {
			value = le.AppendUint64(value, x)
		}
		return value
	}}, 64)
	survey, err := open(t, m.pack(t), false).Survey()
	must(t, err)
	// A column that is present also has a header of 4 bytes, and its base.
	for i, want := range []struct {
		name         string
		width, bytes int
	}{
		{"key", 0, 0},
		{"value.Zero", 0, 0},
		{"value.Same", 0, 4 + 6},
		{"value.Near", 2, 4 + 7 + 2*64},
		{"value.Round", 1, 4 + 0 + 64},
		{"value.Signed", 1, 4 + 8 + 64},
		{"value.Early", 1, 4 + 1 + 3},
	} {
		got := survey.Columns[i]
		if got.Name != want.name || got.Widths[want.width] != 1 || got.Bytes != int64(want.bytes) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestRepeatedBytesAreStoredOncePerLeaf(t *testing.T) {
	m := newModel(nil, keyShapes[0], valueShape{"value string", Variable, func(_ *rand.Rand, i int) []byte {
		return []byte([]string{"Chile", "Japan", "Kenya"}[i%3])
	}}, 128)
	survey, err := open(t, m.pack(t), false).Survey()
	must(t, err)
	if got, want := survey.Columns[1].Bytes, int64(2*(4+1+64+15)); got != want {
		t.Errorf("the values take %d bytes, want %d", got, want)
	}
}

func TestPairsInterleave(t *testing.T) {
	if got := appendPair(nil, pair{0x030201, 0x0b0a}, 5); !slices.Equal(got, []byte{1, 0x0a, 2, 0x0b, 3}) {
		t.Errorf("got %x", got)
	}
	for shifts := range 64 * 56 {
		p := pair{0xfedcba9876543210 >> (shifts % 64), 0xf1e2d3c4b5a697 >> (shifts / 64)}
		width := p.width()
		data := slices.Concat(appendPair(appendPair(nil, p, width), p, width), bytes.Repeat([]byte{0xff}, 8))
		if got := spotOf(data).pair(1, width); got != p || data[width-1] == 0 {
			t.Fatalf("%x takes %d bytes and comes back as %x", p, width, got)
		}
	}
}

func TestDenseKeysWithSmallValues(t *testing.T) {
	m := newModel(rand.New(rand.NewPCG(14, 14)), keyShapes[0], valueShape{"value uint64", 8, func(r *rand.Rand, _ int) []byte {
		return le.AppendUint64(nil, r.Uint64N(1<<16))
	}}, 100_000)
	if each := float64(len(m.pack(t))) / 100_000; each > 2.5 {
		t.Errorf("%.2f bytes per entry", each)
	}
}
