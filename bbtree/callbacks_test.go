package bbtree_test

import (
	"strconv"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

// hooked is a codec of numbers that first calls its hook, which may fail or panic.
type hooked struct{ onAppend, onDecode *func() error }

func (hooked) Name() string { return "hooked" }

func (c hooked) Append(dst []byte, n int) ([]byte, error) {
	return strconv.AppendInt(dst, int64(1_000_000+n), 10), (*c.onAppend)()
}

func (c hooked) Decode(src []byte) (int, error) {
	n, err := strconv.Atoi(string(src))
	if err == nil {
		err = (*c.onDecode)()
	}
	return n - 1_000_000, err
}

func pass() error { return nil }

// hookedMap has 100 entries, and hooks that do nothing until they are replaced.
func hookedMap() (m *bbtree.Map[int, int], onAppend, onDecode *func() error) {
	c := hooked{new(pass), new(pass)}
	m = bbtree.New[int, int](bbtree.WithKeys[int](c), bbtree.WithValues[int](c))
	for k := range 100 {
		must(m.Set(k, k))
	}
	return m, c.onAppend, c.onDecode
}

// withUserCode returns every way to run a user's code, other than a codec.
func withUserCode(m *bbtree.Map[int, int], code func() error) map[string]func() {
	return map[string]func(){
		"View": func() { m.View(1, func([]byte) { must(code()) }) },
		"Update": func() {
			_, _, err := m.Update(1, func(old int, _ bool) (int, bbtree.Op) { return result(old, code()), bbtree.Put })
			must(err)
		},
		"DeleteFunc": func() { result(m.DeleteFunc(func(int, int) bool { return result(false, code()) })) },
		"Insert":     func() { must(m.Insert(func(yield func(int, int) bool) { _ = yield(1, 1) && code() == nil })) },
		"All":        func() { m.All()(func(int, int) bool { return result(false, code()) }) },
		"Raw":        func() { m.Span().Raw()(func(_, _ []byte) bool { return result(false, code()) }) },
	}
}

// withCodec returns calls that encode or decode, and panic with their errors.
func withCodec(m *bbtree.Map[int, int]) (encoding, decoding map[string]func()) {
	third := func(_ int, _ bool, err error) { must(err) }
	encoding = map[string]func(){
		"Set":      func() { must(m.Set(1, 1)) },
		"Swap":     func() { third(m.Swap(1, 1)) },
		"GetOrSet": func() { third(m.GetOrSet(1, 1)) },
		"SetMany":  func() { result(m.SetMany([]int{1}, []int{1})) },
		"Delete":   func() { result(m.Delete(-1)) },
		"From":     func() { m.From(1) },
		"Commit": func() {
			var b bbtree.Batch
			m.SetIn(&b, 1, 1)
			must(m.Commit(&b))
		},
	}
	decoding = map[string]func(){
		"Get":        func() { m.Get(1) },
		"GetMany":    func() { m.GetMany([]int{1}, []int{0}, []bool{false}) },
		"Min":        func() { m.Min() },
		"All":        func() { keysOf(m.Below(3).All()) },
		"Check":      func() { must(m.Check()) },
		"Take":       func() { third(m.Take(2)) },
		"DeleteFunc": func() { result(m.DeleteFunc(func(k, _ int) bool { return k == 3 })) },
		"PopMax": func() {
			_, _, _, err := m.PopMax()
			must(err)
		},
	}
	return encoding, decoding
}

// expectUsable would hang on a latch or a gate that was left held.
func expectUsable(t *testing.T, m *bbtree.Map[int, int]) {
	t.Helper()
	together(t, 1, func(int) {
		expectAll(t, "keys", keysOf(m.All()), countTo(100)...)
		for k := range 100 {
			must(m.Set(k, k))
		}
		checkAndClose(t, m)
	})
}

func TestPanicsLeaveTheMapWhole(t *testing.T) {
	m, onAppend, onDecode := hookedMap()
	boom := func() error { panic(errBoom) }
	for name, call := range withUserCode(m, boom) {
		expectError(t, name, panicOf(call), errBoom)
	}
	encoding, decoding := withCodec(m)
	for hook, calls := range map[*func() error]map[string]func(){onAppend: encoding, onDecode: decoding} {
		*hook = boom
		for name, call := range calls {
			expectError(t, name, panicOf(call), errBoom)
		}
		*hook = pass
	}
	expectUsable(t, m)
}

func TestCodecErrorsLoseNothing(t *testing.T) {
	m, onAppend, onDecode := hookedMap()
	encoding, decoding := withCodec(m)
	*onAppend = func() error { return errBoom }
	for name, call := range encoding {
		expectError(t, name, panicOf(call), errBoom, "encoding")
	}
	expect(t, "Contains a key that cannot be encoded", m.Contains(1), false)
	*onAppend, *onDecode = pass, *onAppend
	for name, call := range decoding {
		expectError(t, name, panicOf(call), bbtree.ErrDecode, "boom")
	}
	*onDecode = pass
	expectUsable(t, m)
}

// A read of some other, closed map panics with ErrClosed. That is the user's
// panic, and does not mean that this map is closed.
func TestAnotherMapsClosingIsNotTakenForOurs(t *testing.T) {
	m, _, onDecode := hookedMap()
	other := bbtree.New[int, int]()
	must(other.Close())
	readOther := func() error { return wrongIf(other.Len() > 0) }
	expectError(t, "DeleteFunc", panicOf(func() {
		_, _ = m.DeleteFunc(func(int, int) bool { return readOther() != nil })
	}), bbtree.ErrClosed)
	*onDecode = readOther
	expectError(t, "PopMin", panicOf(func() { _, _, _, _ = m.PopMin() }), bbtree.ErrClosed)
	expectError(t, "Check", panicOf(func() { _ = m.Check() }), bbtree.ErrClosed)
	*onDecode = pass
	expectUsable(t, m)
}

func TestUserCodeMayCallAnyMethod(t *testing.T) {
	m, onAppend, onDecode := hookedMap()
	inside, entered := false, 0
	reenter := func() error {
		if inside {
			return nil
		}
		inside = true
		defer func() { inside = false }()
		entered++
		// These wait for every writer, and for every latch of the first leaf.
		var b bbtree.Batch
		m.SetIn(&b, 0, 0)
		must(m.Commit(&b))
		must(m.Set(0, 0))
		return m.Snapshot().Close()
	}
	run := func(calls map[string]func()) {
		for name, call := range calls {
			entered = 0
			together(t, 1, func(int) { call() })
			expect(t, name+" ran the user's code", entered > 0, true)
		}
	}
	run(withUserCode(m, reenter))
	encoding, decoding := withCodec(m)
	*onAppend = reenter
	run(encoding)
	*onAppend, *onDecode = pass, reenter
	run(decoding)
	expect(t, "Len", m.Len(), 97)
	checkAndClose(t, m)
}

func TestUnsyncPopSeesWhatItsCodecWrote(t *testing.T) {
	c := hooked{new(pass), new(pass)}
	m := unsync.New[int, int](bbtree.WithValues[int](c))
	for k := range 100 {
		m.Set(k+1, k+1)
	}
	*c.onDecode = func() error {
		*c.onDecode = pass
		m.Set(0, 0)
		return nil
	}
	var popped []int
	for k, _, ok := m.PopMin(); ok; k, _, ok = m.PopMin() {
		popped = append(popped, k)
	}
	expectAll(t, "popped keys", popped, countTo(101)...)
}

func TestUserCodeMayCloseTheMap(t *testing.T) {
	for _, name := range []string{"Update", "DeleteFunc"} {
		m, _, _ := hookedMap()
		call := withUserCode(m, m.Close)[name]
		together(t, 1, func(int) { expectError(t, name, panicOf(call), bbtree.ErrClosed) })
	}
}

func TestUpdateRunsAgainOnlyForItsOwnKey(t *testing.T) {
	m := bbtree.New[int, int]()
	var seen []int
	now, _, err := m.Update(500, func(old int, _ bool) (int, bbtree.Op) {
		for k := range 1000 {
			if k != 500 || len(seen) == 0 { // as if by another goroutine
				must(m.Set(k, 7))
			}
		}
		seen = append(seen, old)
		return old + 1, bbtree.Put
	})
	must(err)
	expectAll(t, "values shown, and the outcome", append(seen, now), 0, 7, 8)
	checkAndClose(t, m)
}

func TestDeleteFuncLooksAgainAtAChangedEntry(t *testing.T) {
	m := bbtree.New[int, string]()
	must(m.Set(1, "stale"))
	removed := result(m.DeleteFunc(func(k int, v string) bool {
		must(m.Set(k, "fresh"))
		return v == "stale"
	}))
	expectAll(t, "removed, and Len", []int{removed, m.Len()}, 0, 1)
	checkAndClose(t, m)
}
