package unsync_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// mapReads reports, for each read, whether it finds anything.
func mapReads(m *unsync.Map[int, int]) map[string]func() bool {
	third := func(_, _ int, ok bool) bool { return ok }
	second := func(_ int, ok bool) bool { return ok }
	return map[string]func() bool{
		"Len":      func() bool { return m.Len() > 0 },
		"Stats":    func() bool { return m.Stats().Height > 0 },
		"Get":      func() bool { return second(m.Get(1)) },
		"Contains": func() bool { return m.Contains(1) },
		"View":     func() bool { return m.View(1, func([]byte) {}) },
		"Min":      func() bool { return third(m.Min()) },
		"Max":      func() bool { return third(m.Max()) },
		"At":       func() bool { return third(m.At(0)) },
		"Rank":     func() bool { return second(m.Rank(1)) },
		"Count":    func() bool { return m.From(1).Count() > 0 },
		"Keys":     func() bool { return len(slices.Collect(m.Keys())) > 0 },
		"Seek":     func() bool { return m.Cursor().Seek(1) },
		"GetMany": func() bool {
			found := []bool{true}
			m.GetMany([]int{1}, []int{0}, found)
			return found[0]
		},
	}
}

func mapWrites(m *unsync.Map[int, int]) map[string]func() {
	return map[string]func(){
		"Set":         func() { m.Set(1, 1) },
		"Swap":        func() { m.Swap(1, 1) },
		"GetOrSet":    func() { m.GetOrSet(1, 1) },
		"Update":      func() { m.Update(1, func(int, bool) (int, bbtree.Op) { return 1, bbtree.Put }) },
		"SetMany":     func() { m.SetMany([]int{1}, []int{1}) },
		"Insert":      func() { m.Insert(slices.All([]int{0, 1})) },
		"Delete":      func() { m.Delete(1) },
		"Take":        func() { m.Take(1) },
		"PopMin":      func() { m.PopMin() },
		"PopMax":      func() { m.PopMax() },
		"DeleteRange": func() { m.DeleteRange(m.Span()) },
		"DeleteFunc":  func() { m.DeleteFunc(func(int, int) bool { return true }) },
		"Clear":       m.Clear,
		"Snapshot":    func() { m.Snapshot().Close() },
	}
}

// readTogether makes every read from several goroutines.
func readTogether(t *testing.T, m *unsync.Map[int, int], want bool) {
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for name, finds := range mapReads(m) {
				if finds() != want {
					t.Errorf("%s finds something: %v", name, !want)
				}
			}
		})
	}
	readers.Wait()
}

func TestGoroutinesMayReadTogether(t *testing.T) {
	var m unsync.Map[int, int]
	defer m.Close()
	readTogether(t, &m, false)
	m.Insert(slices.All(make([]int, 5000)))
	readTogether(t, &m, true)
}

func TestAnyWriteMayBeAZeroMapsFirst(t *testing.T) {
	adds := []string{"Set", "Swap", "GetOrSet", "Update", "SetMany", "Insert"}
	for name := range mapWrites(new(unsync.Map[int, int])) {
		var m unsync.Map[int, int]
		early, cursor := m.From(1), m.Cursor()
		mapWrites(&m)[name]()
		if added := slices.Contains(adds, name); (early.Count() == 1) != added || cursor.Seek(1) != added {
			t.Errorf("after %s, a span made before it has %d entries", name, early.Count())
		}
		if err := errors.Join(m.Check(), m.Close()); err != nil {
			t.Error(err)
		}
	}
}

func TestClosedMapPanicsWithErrClosed(t *testing.T) {
	for _, entries := range []int{0, 500} {
		var m unsync.Map[int, int]
		for k := range entries {
			m.Set(k, k)
		}
		calls := mapWrites(&m)
		for name, read := range mapReads(&m) {
			calls[name] = func() { read() }
		}
		if err := errors.Join(m.Close(), m.Close()); err != nil || !errors.Is(m.Check(), bbtree.ErrClosed) {
			t.Errorf("Close gives %v, and Check %v", err, m.Check())
		}
		for name, call := range calls {
			if err := causeOf(call); !errors.Is(err, bbtree.ErrClosed) {
				t.Errorf("%s after closing %d entries: %v", name, entries, err)
			}
		}
	}
}

func TestOthersReadAndCloseSnapshotsWhileTheMapIsWritten(t *testing.T) {
	const count = 2000
	var m unsync.Map[int, int]
	defer m.Close()
	var readers sync.WaitGroup
	for round := range 100 {
		for k := range count {
			m.Set(k*7%count, round)
		}
		s := m.Snapshot()
		readers.Go(func() {
			defer s.Close()
			if !slices.Equal(slices.Collect(s.Values()), slices.Repeat([]int{round}, count)) || s.Check() != nil {
				t.Errorf("the snapshot of round %d has changed: %v", round, s.Check())
			}
		})
		m.DeleteRange(m.Range(round, 10*round))
	}
	readers.Wait()
	if m.Clear(); m.Stats().UsedBytes != 0 {
		t.Errorf("the cleared map has %+v", m.Stats())
	}
}
