package fuzz

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/simd"
)

// A script is a fuzzer's bytes, read as choices. Past its end all are 0.
type script struct{ rest []byte }

// intn returns a choice below n, which is at most 65,536.
func (s *script) intn(n int) (choice int) {
	for span := 1; span < n && len(s.rest) > 0; span <<= 8 {
		choice, s.rest = choice<<8|int(s.rest[0]), s.rest[1:]
	}
	return choice % n
}

func (s *script) flip() bool { return s.intn(2) == 1 }

// size returns a count below 1<<bits, small ones being as likely as large.
func (s *script) size(bits int) int { return s.intn(2 << s.intn(bits)) }

func seededScript(seed uint64, length int) []byte {
	random, data := rand.New(rand.NewPCG(seed, 0)), make([]byte, length)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

// A setup is the map that a script is played on.
type setup struct {
	kernels simd.Kernels
	shared  bool
	limit   int64 // bytes, or 0
}

// A run plays one script on a map and on its model.
type run[K any, V comparable] struct {
	*script
	shape[K, V]
	setup
	t     *testing.T
	arena *arena.Arena

	m       face[K, V]
	want    *model[K, V]
	frozen  []frozen[K, V]
	cursors [2]*tracked[K, V]

	history []string // the operations so far
	serial  int      // of the last value made
}

// An operation takes its arguments from the script, calls the map, and compares.
type operation struct {
	name   string
	weight int
	do     func()
}

// maxWrites ends a script that has written this many values, to keep inputs quick.
const maxWrites = 20_000

func (s shape[K, V]) play(t *testing.T, c setup, choices *script) {
	defer simd.Use(c.kernels)()
	r := &run[K, V]{script: choices, shape: s, setup: c, t: t, arena: arena.New()}
	defer r.arena.Close()
	r.m, r.want = newFace[K, V](c.shared, r.options()...), &model[K, V]{compare: s.compare}

	operations := slices.Concat(r.readOperations(), r.writeOperations(), r.walkOperations(), r.snapshotOperations())
	if !c.shared {
		operations = append(operations, r.unsyncOperations()...)
	}
	var deck []operation
	for _, op := range operations {
		deck = append(deck, slices.Repeat([]operation{op}, op.weight)...)
	}
	for len(r.rest) > 0 && r.serial < maxWrites {
		op := deck[r.intn(len(deck))]
		r.history = append(r.history, op.name)
		op.do()
		r.expect("Len", r.m.Len(), len(r.want.pairs))
	}
	r.finish()
}

// options make a map like the one under test, in its arena.
func (r *run[K, V]) options() []bbtree.Option {
	opts := append([]bbtree.Option{bbtree.WithArena(r.arena)}, r.codecs...)
	if r.limit > 0 {
		opts = append(opts, bbtree.WithLimit(r.limit))
	}
	return opts
}

// finish compares everything once more, and looks for leaked slots.
func (r *run[K, V]) finish() {
	r.history = append(r.history, "finish")
	r.expectWhole(r.m, r.want)
	for len(r.frozen) > 0 {
		r.closeSnapshot(0)
	}
	r.must(r.m.Clear())
	r.expect("bytes used after Clear", r.m.Stats().UsedBytes, int64(0))
	r.must(r.m.Close())
	r.expect("the arena's bytes after Close", r.arena.Stats().UsedBytes, int64(0))
}

// anyKey returns a key that the map has, as often as one that it may not.
func (r *run[K, V]) anyKey() K {
	if n := len(r.want.pairs); r.flip() && n > 0 {
		return r.want.pairs[r.intn(n)].key
	}
	return r.key(r.intn(r.keys))
}

// keyRun returns fewer than 1<<bits keys whose numbers rise, fall or scatter.
func (r *run[K, V]) keyRun(bits int) []K {
	keys, n := make([]K, min(r.size(bits), r.keys)), r.intn(r.keys)
	stride := []int{1, r.keys - 1, 2, 7, r.keys*5/8 | 1}[r.intn(5)]
	for i := range keys {
		keys[i], n = r.key(n), (n+stride)%r.keys
	}
	return keys
}

func (r *run[K, V]) newValue() V {
	r.serial++
	return r.value(r.serial)
}

func (r *run[K, V]) failf(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%s, %+v, step %d, after %v:\n%.2000s", r.name, r.setup, len(r.history),
		r.history[max(len(r.history)-8, 0):], fmt.Sprintf(format, args...))
}

// expect compares two values of one comparable type.
func (r *run[K, V]) expect(what string, got, want any) {
	if got != want {
		r.t.Helper()
		r.failf("%s: got %v, want %v", what, got, want)
	}
}

func (r *run[K, V]) must(err error) {
	if err != nil {
		r.t.Helper()
		r.failf("%v", err)
	}
}

// stored reports whether a write went through. Only a limit may stop one.
func (r *run[K, V]) stored(err error) bool {
	if r.limit == 0 || !errors.Is(err, bbtree.ErrFull) {
		r.must(err)
	}
	return err == nil
}

// An answer is an entry, or that there is none.
type answer[K any, V comparable] struct {
	pair[K, V]
	ok bool
}

func answerOf[K any, V comparable](k K, v V, ok bool) answer[K, V] {
	return answer[K, V]{pair[K, V]{k, v}, ok}
}

func (r *run[K, V]) expectEntry(what string, got answer[K, V], want pair[K, V], ok bool) {
	if got.ok != ok || r.compare(got.key, want.key) != 0 || got.value != want.value {
		r.t.Helper()
		r.failf("%s: got %v, want %v %v", what, got, want, ok)
	}
}

// expectValue compares what a call said of k with the model.
func (r *run[K, V]) expectValue(what string, want *model[K, V], k K, v V, found bool) {
	if value, ok := want.get(k); v != value || found != ok {
		r.t.Helper()
		r.failf("%s(%v): got %v %v, want %v %v", what, k, v, found, value, ok)
	}
}

// expectWhole checks a map's invariants and every entry.
func (r *run[K, V]) expectWhole(m bbtree.Reader[K, V], want *model[K, V]) {
	r.must(m.Check())
	r.expect("Stats.Entries", m.Stats().Entries, int64(len(want.pairs)))
	r.expect("Stats.Height is 0", m.Stats().Height == 0, len(want.pairs) == 0)
	r.expectPairs("All", m.All(), want.pairs)
}

func fuzzShapes(f *testing.F, shapes []player) {
	for i := range shapes {
		for shared := range 2 {
			f.Add(uint8(i), uint8(i), shared == 1, uint8(0), seededScript(uint64(2*i+shared), 150))
		}
		f.Add(uint8(i), uint8(i+1), i%2 == 0, uint8(1+i), seededScript(uint64(100+i), 150))
	}
	f.Fuzz(func(t *testing.T, shape, kernels uint8, shared bool, limitSlots uint8, data []byte) {
		available := simd.Available()
		c := setup{available[int(kernels)%len(available)], shared, int64(limitSlots) * arena.SlotSize}
		shapes[int(shape)%len(shapes)].play(t, c, &script{data})
	})
}

func FuzzFixedLayout(f *testing.F)   { fuzzShapes(f, fixedShapes) }
func FuzzSlottedLayout(f *testing.F) { fuzzShapes(f, slottedShapes) }

func TestScriptsAgainstModel(t *testing.T) {
	length := 1500
	if testing.Short() {
		length = 200
	}
	var seed uint64
	for _, s := range slices.Concat(fixedShapes, slottedShapes) {
		t.Run(s.String(), func(t *testing.T) {
			for _, shared := range []bool{false, true} {
				for _, kernels := range simd.Available() {
					seed++
					s.play(t, setup{kernels, shared, 0}, &script{seededScript(seed, length)})
				}
				s.play(t, setup{simd.Level(), shared, 24 << 10}, &script{seededScript(seed, length)})
			}
		})
	}
}
