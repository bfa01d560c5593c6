package packfile

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
)

// panicOf returns the error that read panics with, if it does.
func panicOf(read func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(error)
		}
	}()
	read()
	return nil
}

func walkAll(f *File) (entries int) {
	var w Walker
	for w.StartAt(f, 0); w.Next(); {
		entries++
	}
	return entries
}

func smallModels() []model {
	r := rand.New(rand.NewPCG(8, 8))
	return []model{
		newModel(r, keyShapes[0], valueShapes[0], 0),
		newModel(r, keyShapes[4], valueShapes[4], 150),
		newModel(r, keyShapes[11], valueShapes[3], 150),
	}
}

func isDamage(err error) bool {
	return errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fault.ErrVersion)
}

func TestEveryByteIsChecked(t *testing.T) {
	for _, m := range smallModels() {
		data := m.pack(t)
		for i := range data {
			data[i] ^= 1 << (i % 8)
			if _, err := FromBytes(data, false); !isDamage(err) {
				t.Fatalf("with byte %d of %d changed, opening gives %v", i, len(data), err)
			}
			f, err := FromBytes(data, true)
			if err == nil {
				if err = f.Check(); isDamage(err) {
					err = panicOf(func() { walkAll(f) })
				}
			}
			if !isDamage(err) {
				t.Fatalf("with byte %d of %d changed, a lazy reader gets %v", i, len(data), err)
			}
			data[i] ^= 1 << (i % 8)
		}
	}
}

func TestCutOrLengthenedFile(t *testing.T) {
	for _, m := range smallModels() {
		data := m.pack(t)
		for size := range data {
			for _, lazy := range []bool{false, true} {
				if _, err := FromBytes(data[:size], lazy); !errors.Is(err, fault.ErrCorrupt) {
					t.Fatalf("cut to %d of %d bytes: %v", size, len(data), err)
				}
			}
		}
		for _, extra := range [][]byte{{0}, data} {
			if _, err := FromBytes(slices.Concat(data, extra), false); !errors.Is(err, fault.ErrCorrupt) {
				t.Errorf("followed by %d bytes: %v", len(extra), err)
			}
		}
	}
}

func TestNewerVersion(t *testing.T) {
	data := smallModels()[1].pack(t)
	data[len(Magic)]++
	if _, err := FromBytes(data, true); !errors.Is(err, fault.ErrVersion) {
		t.Errorf("got %v", err)
	}
}

func blocksOf(f *File) (blocks []claim) {
	f.visitBlocks(func(c claim, _ error) bool {
		blocks = append(blocks, c)
		return true
	})
	return blocks
}

// A copy that stops half way can leave a new file's start on an old one's end.
func TestBlocksOfTwoFilesDoNotMix(t *testing.T) {
	m := newModel(nil, keyShapes[0], valueShape{"value uint8", 1, func(*rand.Rand, int) []byte { return []byte{1} }}, 200)
	old := m.pack(t)
	for _, value := range m.values {
		value[0] = 2
	}
	mixed := m.pack(t)
	cut := blocksOf(open(t, old, false))[2].start
	copy(mixed[cut:], old[cut:])
	if _, err := FromBytes(mixed, false); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestLazyDamageStaysInItsBlocks(t *testing.T) {
	for _, keys := range []keyShape{keyShapes[3], keyShapes[10]} {
		m := newModel(rand.New(rand.NewPCG(9, 9)), keys, valueShapes[0], 3*64*64)
		data := m.pack(t)
		for _, c := range blocksOf(open(t, slices.Clone(data), false)) {
			if c.level == 0 && c.index == 5 || c.level == 1 && c.index == 2 {
				data[c.start+20]++
			}
		}
		f := open(t, data, true)
		for i, key := range m.keys {
			err := panicOf(func() { m.checkLookup(t, f, key) })
			if damaged := i/64 == 5 || i >= 2*64*64; damaged != errors.Is(err, fault.ErrCorrupt) {
				t.Fatalf("entry %d: %v", i, err)
			}
		}

		var w Walker
		w.Start(f, entry.Gap{Key: m.keys[5*64-1], Side: entry.Before}, entry.Gap{Side: entry.End}, false)
		w.Next()
		for range 2 {
			if err := panicOf(func() { w.Next() }); !errors.Is(err, fault.ErrCorrupt) {
				t.Fatalf("stepping into the damaged leaf: %v", err)
			}
		}

		survey, err := f.Survey()
		must(t, err)
		if d := survey.Damage; len(d) != 2 || !strings.Contains(d[0].Error(), "leaf at byte") || !strings.Contains(d[1].Error(), "branch at byte") {
			t.Errorf("the survey lists %v", d)
		}
	}
}

func TestReadsAfterClose(t *testing.T) {
	r := rand.New(rand.NewPCG(10, 10))
	for k, keys := range keyShapes {
		m := newModel(r, keys, valueShapes[k%len(valueShapes)], 300)
		for steps := 0; steps < len(m.keys); steps += 1 + steps/4 {
			data := m.pack(t)
			f, w := open(t, data, steps%2 == 0), new(Walker)
			w.Start(f, entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}, steps%3 == 0)
			for range steps {
				w.Next()
			}
			must(t, f.Close())
			clear(data)
			for _, read := range []func(){
				func() { w.Next() },
				func() { f.Get(m.keys[steps], nil) },
				func() { f.Rank(entry.Gap{Key: m.keys[steps], Side: entry.After}) },
			} {
				if err := panicOf(read); !errors.Is(err, fault.ErrClosed) {
					t.Fatalf("%s, after %d steps: %v", keys.name, steps, err)
				}
			}
		}
	}
}

// Close can turn the file to zeros under a read that has passed its first
// levels. That read must finish, and without touching anything outside.
func TestReadsFinishOverZeros(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(15, 15))
		for k, keys := range keyShapes {
			m := newModel(r, keys, valueShapes[k%len(valueShapes)], 4200)
			data := m.pack(t)
			f := open(t, data, false)
			blocks := blocksOf(f)
			for level := range f.height {
				for _, c := range blocks {
					if c.level == level {
						clear(data[c.from:c.end])
					}
				}
				for range 50 {
					if rank := f.Rank(entry.Gap{Key: m.near(r), Side: entry.After}); rank < 0 || rank > 64*64*64 {
						t.Fatalf("%s: rank %d", keys.name, rank)
					}
					f.Get(m.near(r), nil)
					p := f.At(r.IntN(len(m.keys)))
					f.AppendValue(f.Key(nil, p, nil), p)
				}
				if walked := walkAll(f); walked != len(m.keys) {
					t.Fatalf("%s: walked %d entries of %d", keys.name, walked, len(m.keys))
				}
			}
		}
	})
}
