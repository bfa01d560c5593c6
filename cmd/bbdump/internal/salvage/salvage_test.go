package salvage

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/page"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// An original is a sound file of one map, and where each of its entries is.
type original struct {
	bytes    []byte
	entries  map[string]string
	slots    map[string][]arena.Slot
	branches []arena.Slot // the root first
	catalog  arena.Slot
	stale    int64 // free slots
}

func readOriginal(path string) *original {
	o := &original{bytes: must(os.ReadFile(path)), entries: map[string]string{}, slots: map[string][]arena.Slot{}}
	f := must(survey.Open(path))
	defer f.Close()
	table := f.Checkpoint.Table()
	o.catalog, o.stale = f.Checkpoint.Commit.Catalog.Head, int64(f.Slots())-store.HeaderSlots-1
	f.Walk(f.Listings[0], func(v survey.Visit) {
		if o.stale--; v.Node.Level > 0 {
			o.branches = append(o.branches, v.Slot)
			return
		}
		for i := range v.Node.Count() {
			key := string(v.Node.Key(table, i, nil))
			value, chain := v.Node.Value(i)
			o.entries[key], o.slots[key] = string(value)+string(chain.Append(table, nil)), []arena.Slot{v.Slot}
			for ref := range v.Node.Chains(i, i+1) {
				for slot := range ref.Pieces(table) {
					o.slots[key] = append(o.slots[key], slot)
					o.stale--
				}
			}
		}
	})
	return o
}

// churned makes a file whose free slots hold overwritten and deleted entries.
func churned(t *testing.T, random *rand.Rand) *original {
	const keys = 40_000
	key := func(i int) string {
		if i%500 < 20 { // long separators too
			return fmt.Sprintf("%06d%0300d", i/500*500, i)
		}
		return fmt.Sprintf("%06d", i)
	}
	path := filepath.Join(t.TempDir(), "churned.bbt")
	for round := range 20 {
		m := must(bbtree.Open[string, string](path))
		set := func(i int) {
			value := fmt.Sprint("round ", round)
			if random.IntN(200) == 0 {
				value = strings.Repeat(value, 300)
			}
			check(m.Set(key(i), value))
		}
		if round == 0 {
			for _, i := range random.Perm(keys) {
				set(i)
			}
		}
		for range 4 {
			from := random.IntN(keys - 100)
			must(m.DeleteRange(m.Range(key(from), key(from+100))))
			must(m.Delete(key(random.IntN(keys))))
			set(random.IntN(keys))
		}
		check(m.Close())
		if o := readOriginal(path); round >= 3 && o.stale >= 20 { // Close may have compacted them away
			return o
		}
	}
	t.Fatal("no round left stale slots")
	return nil
}

func (o *original) destroy(t *testing.T, random *rand.Rand, slots ...arena.Slot) (path string) {
	damaged := bytes.Clone(o.bytes)
	for _, slot := range slots {
		b := damaged[int(slot)*page.Size:][:page.Size]
		if clear(b); random.IntN(2) == 0 {
			for i := range b {
				b[i] = byte(random.Uint32())
			}
		}
	}
	path = filepath.Join(t.TempDir(), "damaged.bbt")
	check(os.WriteFile(path, damaged, 0o600))
	return path
}

func entriesOf(m *Map) map[string]string {
	entries := map[string]string{}
	check(m.Tree.Each(func(key, value []byte) error {
		entries[string(key)] = string(value)
		return nil
	}))
	return entries
}

func announced(m *Map, key string) bool {
	return slices.ContainsFunc(m.Losses, func(l Loss) bool {
		return l.Unconfirmed && (l.Keys.From == nil || string(l.Keys.From.Bytes) <= key) && (l.Keys.Below == nil || key < string(l.Keys.Below.Bytes))
	})
}

// rescue checks the promises about a damaged copy, and returns how many of the
// entries that came back are not the original's.
func (o *original) rescue(t *testing.T, random *rand.Rand, destroyed ...arena.Slot) (outdated int) {
	t.Helper()
	path := o.destroy(t, random, destroyed...)
	result := must(Store(path, Options{}))
	defer result.Close()
	m := result.Maps[0]
	got := entriesOf(m)
	for key, value := range o.entries {
		if got[key] != value && !slices.ContainsFunc(o.slots[key], func(s arena.Slot) bool { return slices.Contains(destroyed, s) }) {
			t.Fatalf("without the slots %v, %.20q is %.20q though its own, %v, are intact", destroyed, key, got[key], o.slots[key])
		}
	}
	for key, value := range got {
		if o.entries[key] != value {
			if outdated++; !announced(m, key) {
				t.Fatalf("without the slots %v, %.20q came back unannounced as %.20q", destroyed, key, value)
			}
		}
	}
	if m.Entries != int64(len(got)) || m.Recovered != m.Entries {
		t.Fatalf("the account says %d and %d entries, and there are %d", m.Entries, m.Recovered, len(got))
	}

	confirmed := must(Store(path, Options{ConfirmedOnly: true}))
	defer confirmed.Close()
	for key, value := range entriesOf(confirmed.Maps[0]) {
		if o.entries[key] != value {
			t.Fatalf("without the slots %v, %.20q is confirmed as %.20q", destroyed, key, value)
		}
	}
	return outdated
}

var rounds = flag.Int("rounds", 1, "how many files TestOnePercentDestroyed churns")

func TestOnePercentDestroyed(t *testing.T) {
	files, copies := *rounds, 5
	if testing.Short() {
		files, copies = 1, 3
	}
	for seed := range uint64(files) {
		random := rand.New(rand.NewPCG(seed, 1))
		o := churned(t, random)
		slots := len(o.bytes) / page.Size
		for i := range copies {
			destroyed := []arena.Slot{o.branches[random.IntN(len(o.branches))], o.branches[i%3*random.IntN(len(o.branches))/2]}
			for len(destroyed) < slots/100 {
				destroyed = append(destroyed, arena.Slot(random.IntN(slots)))
			}
			o.rescue(t, random, destroyed...)
		}
		o.rescue(t, random, o.catalog)
		o.rescue(t, random, 0, store.HeaderSlots/2)
		o.rescue(t, random, o.branches...)
	}
}

// withDeletedRange makes a file with stale leaves that no live one overlaps.
func withDeletedRange(t *testing.T) *original {
	path := filepath.Join(t.TempDir(), "deleted.bbt")
	m := must(bbtree.Open[uint64, uint64](path))
	for i := range uint64(100_000) { // enough that Close leaves a few free slots alone
		check(m.Set(i, i))
	}
	check(m.Close())
	m = must(bbtree.Open[uint64, uint64](path))
	must(m.DeleteRange(m.Range(1000, 1300)))
	check(m.Set(9000, 0))
	check(m.Close())
	return readOriginal(path)
}

func TestBranchesBearWitnessToStaleLeaves(t *testing.T) {
	o, random := withDeletedRange(t), rand.New(rand.NewPCG(1, 1))
	if outdated := o.rescue(t, random, o.branches[0]); outdated != 0 {
		t.Errorf("%d outdated entries came back though the branches above the leaves are intact", outdated)
	}
	if outdated := o.rescue(t, random, o.branches...); outdated == 0 || outdated > 300 {
		t.Errorf("%d outdated entries came back with no branch left, want some of the 300 deleted", outdated)
	}
}

func TestBackupHasNoUnconfirmedEntries(t *testing.T) {
	m := bbtree.New[uint64, uint64]()
	defer m.Close()
	for i := range uint64(5000) {
		check(m.Set(i, i))
	}
	var backup bytes.Buffer
	must(m.Snapshot().WriteTo(&backup))
	path := filepath.Join(t.TempDir(), "backup.bbt")
	check(os.WriteFile(path, backup.Bytes(), 0o600))
	o := readOriginal(path)

	path = o.destroy(t, rand.New(rand.NewPCG(1, 1)), append(o.branches, o.catalog)...)
	result := must(Store(path, Options{ConfirmedOnly: true, Key: "key uint64", Value: "value uint64"}))
	defer result.Close()
	if got := result.Maps[0]; !maps.Equal(entriesOf(got), o.entries) || got.Type.Key != "key uint64" || got.Losses[0].Unconfirmed {
		t.Errorf("rescued %d entries of type %v, with the losses %+v", got.Entries, got.Type, got.Losses)
	}
	if _, err := Store(path, Options{Key: "key string", Value: "value uint64"}); err == nil {
		t.Error("types that do not fit the leaves were accepted")
	}
}

func TestLostWriteIsAnnounced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lost.bbt")
	m := must(bbtree.Open[string, string](path))
	check(m.Set("key", "new"))
	check(m.Close())
	o := readOriginal(path)
	leaf := o.slots["key"][0]
	var n page.Node
	copy(n.Bytes()[:], bytes.Replace(o.bytes[int(leaf)*page.Size:], []byte("new"), []byte("old"), 1))
	n.Seal(leaf)
	copy(o.bytes[int(leaf)*page.Size:], n.Bytes()[:])

	result := must(Store(o.destroy(t, nil), Options{}))
	defer result.Close()
	if len(result.Damage) != 1 || !strings.Contains(fmt.Sprint(result.Warnings), "out of date") {
		t.Errorf("the damage is %v, and the warnings %q", result.Damage, result.Warnings)
	}
}
