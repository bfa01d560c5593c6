package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

var full = flag.Bool("full", false, "run the crash tests at full length, for minutes")

// scaled returns how much to do: in a quick run, an ordinary one or a full one.
func scaled(short, ordinary, long int) int {
	if *full {
		return long
	} else if testing.Short() {
		return short
	}
	return ordinary
}

var (
	wordsType = Type{Key: "key uint64", Value: "value uint64", Layout: page.LayoutFor(8, 8)}
	textsType = Type{Key: "key string", Value: "value string", Layout: page.LayoutFor(-1, -1)}

	// tiny makes a few hundred writes go through many log blocks and checkpoints.
	tiny = Options{LogBlock: 64 << 10, MinProgress: 48 << 10}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func word(x uint64) []byte { return binary.BigEndian.AppendUint64(nil, x) }

func put(m *Map, key, value []byte) error {
	_, err := m.Tree.Apply(&tree.Change{Key: key, Value: value})
	return err
}

// A fingerprint identifies a store's content. It is a sum over maps and entries.
type fingerprint uint64

var fingerprintSeed = maphash.MakeSeed()

func printOf(fields ...string) fingerprint {
	return fingerprint(maphash.String(fingerprintSeed, strings.Join(fields, "\xff\x00")))
}

// fingerprintOf checks and reads all of a store.
func fingerprintOf(s *Store) (f fingerprint, err error) {
	for _, m := range s.Maps() {
		f += printOf(m.Name)
		err = errors.Join(err, m.Tree.Check(), m.Tree.Each(func(key, value []byte) error {
			f += printOf(m.Name, string(key), string(value))
			return nil
		}))
	}
	return f, err
}

func fingerprintAt(path string, options Options) (fingerprint, error) {
	s, err := Open(path, options)
	if err != nil {
		return 0, err
	}
	f, err := fingerprintOf(s)
	return f, errors.Join(err, s.Close())
}

type content map[string]map[string]string

func contentOf(s *Store) content {
	c := make(content)
	for _, m := range s.Maps() {
		c[m.Name] = make(map[string]string)
		if err := m.Tree.Each(func(key, value []byte) error {
			c[m.Name][string(key)] = string(value)
			return nil
		}); err != nil {
			panic(err)
		}
	}
	return c
}

func (c content) fingerprint() (f fingerprint) {
	for name, entries := range c {
		f += printOf(name)
		for key, value := range entries {
			f += printOf(name, key, value)
		}
	}
	return f
}

func (c content) clone() content {
	clone := make(content)
	for name, entries := range c {
		clone[name] = maps.Clone(entries)
	}
	return clone
}

// A workload makes seeded changes of every kind to a store and to a model, and
// records each state that the store passes through.
type workload struct {
	path    string
	options Options
	random  *rand.Rand
	store   *Store
	model   content
	backup  []byte
	backed  content

	mu       sync.Mutex
	history  []fingerprint // a state is listed before the change that makes it starts
	returned int           // the last state whose change has returned
	synced   int           // the last state that must survive a power cut
}

func newWorkload(path string, seed uint64, options Options) *workload {
	return &workload{path: path, options: options, random: rand.New(rand.NewPCG(seed, 4)), model: content{}, history: []fingerprint{0}}
}

func (w *workload) expect(change fingerprint) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.history = append(w.history, w.history[len(w.history)-1]+change)
}

func (w *workload) expectContent(next content) {
	w.expect(next.fingerprint() - w.model.fingerprint())
	w.model = next
}

func (w *workload) expectEntry(name string, key, value []byte, remove bool) (change fingerprint) {
	if old, ok := w.model[name][string(key)]; ok {
		change -= printOf(name, string(key), old)
	}
	if delete(w.model[name], string(key)); !remove {
		w.model[name][string(key)] = string(value)
		change += printOf(name, string(key), string(value))
	}
	return change
}

// since returns the states from one on.
func (w *workload) since(first int) []fingerprint {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.history[first:])
}

func (w *workload) entryFor(m *Map) (key, value []byte) {
	key, value = word(w.random.Uint64N(600)), word(w.random.Uint64())
	if m.Layout.Kind == page.Fixed {
		return key, value
	}
	if key[7]%16 == 0 {
		key = append(bytes.Repeat([]byte("long key "), 40), key...)
	}
	repeats := w.random.IntN(12)
	if roll := w.random.IntN(100); roll == 0 {
		repeats = 2000 + w.random.IntN(9000) // staged in the log
	} else if roll < 8 {
		repeats = w.random.IntN(400)
	}
	return key, bytes.Repeat(value, repeats)
}

// step makes one change, and notes how durable it is.
func (w *workload) step() error {
	durable, err := w.change()
	if err == nil {
		w.mu.Lock()
		if w.returned = len(w.history) - 1; durable {
			w.synced = w.returned
		}
		w.mu.Unlock()
	}
	return err
}

func (w *workload) change() (durable bool, err error) {
	if w.store == nil {
		w.store, err = Open(w.path, w.options)
		return false, err
	}
	s, roll := w.store, w.random.IntN(1000)
	open := s.Maps()
	if w.backup != nil && (len(w.history) == 1 || 75 <= roll && roll < 78) {
		w.expectContent(w.backed.clone())
		return true, s.Restore(bytes.NewReader(w.backup))
	}
	if len(open) == 0 || roll < 10 {
		return false, w.create()
	}
	m := open[w.random.IntN(len(open))]
	switch {
	case roll < 13:
		next := w.model.clone()
		delete(next, m.Name)
		w.expectContent(next)
		return w.options.SyncAlways, s.Drop(m.Name)
	case roll < 16:
		next := w.model.clone()
		clear(next[m.Name])
		w.expectContent(next)
		return w.options.SyncAlways, m.Tree.Clear()
	case roll < 26:
		return false, w.deleteRange(m)
	case roll < 36:
		return true, s.Checkpoint()
	case roll < 66:
		return true, s.Sync()
	case roll < 70:
		w.store = nil
		return true, s.Close()
	case roll < 75:
		return false, w.backUp()
	case roll < 140:
		return w.options.SyncAlways, w.batch(open)
	}
	key, value := w.entryFor(m)
	remove := roll < 300
	w.expect(w.expectEntry(m.Name, key, value, remove))
	if remove {
		value = nil
	}
	_, err = m.Tree.Apply(&tree.Change{Key: key, Value: value, Remove: remove})
	return w.options.SyncAlways && !remove, err
}

func (w *workload) create() error {
	number := w.random.IntN(4)
	name := fmt.Sprint("map", number)
	if w.model[name] == nil {
		w.model[name] = make(map[string]string)
		w.expect(printOf(name))
	}
	m, err := w.store.OpenMap(name, []Type{wordsType, textsType}[number%2], false)
	if err == nil {
		m.Release()
	}
	return err
}

func (w *workload) deleteRange(m *Map) error {
	first := w.random.Uint64N(600)
	lo, hi := word(first), word(first+w.random.Uint64N(150))
	for _, key := range slices.Sorted(maps.Keys(w.model[m.Name])) {
		if string(lo) <= key && key < string(hi) { // it may stop after any of them
			w.expect(w.expectEntry(m.Name, []byte(key), nil, true))
		}
	}
	_, err := m.Tree.DeleteRange(entry.Gap{Key: lo, Side: entry.Before}, entry.Gap{Key: hi, Side: entry.Before})
	return err
}

func (w *workload) batch(open []*Map) error {
	var records []byte
	var trees []*tree.Tree
	var change fingerprint
	for _, m := range open {
		trees = append(trees, m.Tree)
		for range 1 + w.random.IntN(12) {
			r := wal.Record{Kind: wal.Put, Map: m.ID}
			if r.Key, r.Value = w.entryFor(m); w.random.IntN(4) == 0 {
				r.Kind, r.Value = wal.Delete, nil
			}
			change += w.expectEntry(m.Name, r.Key, r.Value, r.Kind == wal.Delete)
			records = wal.AppendToBatch(records, r)
		}
	}
	w.expect(change)
	return tree.Commit(trees, records)
}

func (w *workload) backUp() error {
	parts, err := w.store.Snapshot()
	var stream bytes.Buffer
	if err == nil {
		_, err = WriteTo(&stream, parts)
	}
	for _, part := range parts {
		err = errors.Join(err, part.Tree.Close())
	}
	w.backup, w.backed = stream.Bytes(), w.model.clone()
	return err
}

func (w *workload) run(steps int) (err error) {
	for i := 0; i < steps && err == nil; i++ {
		err = w.step()
	}
	return err
}

func (w *workload) close() error {
	if w.store == nil {
		return nil
	}
	return w.store.Close()
}

func remove(m *Map, key []byte) error {
	_, err := m.Tree.Apply(&tree.Change{Key: key, Remove: true})
	return err
}
