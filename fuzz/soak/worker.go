package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/offheap-go/bbtree/bbtree"
)

const (
	longestRun = 64 // the most keys that one step writes
	together   = 8  // keys of one worker that have no other's between them
)

// A worker is the only writer of its keys, and so knows their values. They lie
// in short runs among the other workers' keys, in the same leaves.
type worker struct {
	m        *bbtree.Map[string, string]
	random   *rand.Rand
	id       int
	editions []int // of each key's value; 0 if it is absent
	writes   int
}

func newWorker(m *bbtree.Map[string, string], c config, id int) *worker {
	return &worker{m: m, random: rand.New(rand.NewPCG(c.seed, uint64(id))), id: id, editions: make([]int, c.keysEach)}
}

var (
	keyPadding  = []int{0, 0, 3, 3, 10, 10, 40, 40, 120, 235, 260, 1500}
	valueCopies = []int{1, 1, 1, 1, 1, 2, 2, 4, 4, 8, 30, 200}
)

// key rises with i.
func (w *worker) key(i int) string {
	run := i / together
	return fmt.Sprintf("%07d%s%d:%d", run, strings.Repeat("/", keyPadding[run%len(keyPadding)]), w.id, i%together)
}

// valueOf repeats a word that names the key, so that any reader can test it.
func valueOf(key string, edition int) string {
	if edition == 0 {
		return ""
	}
	word := strconv.Itoa(edition) + " " + key[:7] + key[len(key)-4:] + ","
	return strings.Repeat(word, valueCopies[edition%len(valueCopies)])
}

func (w *worker) entries() (count int) {
	for _, edition := range w.editions {
		count += min(edition, 1)
	}
	return count
}

// rewrite notes and returns a new value for key i.
func (w *worker) rewrite(i int) (key, value string) {
	w.writes++
	key, w.editions[i] = w.key(i), w.writes
	return key, valueOf(key, w.writes)
}

// forget notes that key i is to be deleted.
func (w *worker) forget(i int) (key string) {
	w.editions[i] = 0
	return w.key(i)
}

func (w *worker) step() error {
	switch n := w.random.IntN(10_000); {
	case n < 2:
		return w.holdSnapshot()
	case n < 200:
		return w.scan()
	}
	return w.write()
}

func (w *worker) write() error {
	first := w.random.IntN(len(w.editions) - longestRun + 1)
	switch w.random.IntN(200) {
	case 0:
		return w.commit(first, first+w.random.IntN(longestRun))
	case 1:
		return w.deleteRun(first - first%together)
	}
	key := w.key(first)
	want := valueOf(key, w.editions[first])
	var got string
	var err error
	switch w.random.IntN(6) {
	case 0:
		return w.m.Set(w.rewrite(first))
	case 1:
		got, _, err = w.m.Swap(w.rewrite(first))
	case 2:
		got, _, err = w.m.Take(w.forget(first))
	default:
		got, _ = w.m.Get(key)
	}
	if err == nil && got != want {
		return fmt.Errorf("key %.20q of worker %d has %.60q, and should have %.60q", key, w.id, got, want)
	}
	return err
}

func (w *worker) commit(from, to int) error {
	var b bbtree.Batch
	for i := from; i < to; i++ {
		if w.random.IntN(3) == 0 {
			w.m.DeleteIn(&b, w.forget(i))
		} else {
			key, value := w.rewrite(i)
			w.m.SetIn(&b, key, value)
		}
	}
	return w.m.Commit(&b)
}

func (w *worker) deleteRun(first int) error {
	clear(w.editions[first : first+together])
	_, err := w.m.DeleteRange(w.m.From(w.key(first)).To(w.key(first + together - 1)))
	return err
}

// scan reads everybody's entries for a while, in either direction.
func (w *worker) scan() error {
	start := w.key(w.random.IntN(len(w.editions)))
	seq, order := w.m.Above(start).All(), 1
	if w.random.IntN(2) == 0 {
		seq, order = w.m.Below(start).Backward(), -1
	}
	previous, left := start, 1+w.random.IntN(200)
	for key, value := range seq {
		digits, _, _ := strings.Cut(value, " ")
		edition, _ := strconv.Atoi(digits)
		if strings.Compare(key, previous) != order || edition <= 0 || value != valueOf(key, edition) {
			return fmt.Errorf("a scan went from %.20q to %.20q, which has %.60q", previous, key, value)
		}
		if previous, left = key, left-1; left == 0 {
			break
		}
	}
	return nil
}

// holdSnapshot expects a snapshot to keep the worker's entries while it writes on.
func (w *worker) holdSnapshot() error {
	s, then := w.m.Snapshot(), slices.Clone(w.editions)
	defer s.Close()
	for range w.random.IntN(500) {
		if err := w.write(); err != nil {
			return err
		}
	}
	if w.random.IntN(100) == 0 {
		if err := s.Check(); err != nil {
			return err
		}
	}
	return w.compare(s, then)
}

func (w *worker) compare(m bbtree.Reader[string, string], editions []int) error {
	keys, values, found := make([]string, len(editions)), make([]string, len(editions)), make([]bool, len(editions))
	for i := range keys {
		keys[i] = w.key(i)
	}
	m.GetMany(keys, values, found)
	for i, key := range keys {
		if found[i] != (editions[i] != 0) || values[i] != valueOf(key, editions[i]) {
			return fmt.Errorf("key %.20q of worker %d has %.60q, and should have edition %d", key, w.id, values[i], editions[i])
		}
	}
	return nil
}
