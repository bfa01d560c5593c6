package page_test

import (
	"testing"

	"github.com/offheap-go/bbtree/page"
)

func TestVersionThroughASlotsLives(t *testing.T) {
	n := guardedNode(t, 0)
	expect := func(when string, v page.Version, valid bool) {
		t.Helper()
		if n.Unchanged(v) != valid || n.Unchanged(page.Stale) || !valid && n.Latch(v) {
			t.Errorf("%s, version %#x is not taken as valid=%v", when, v, valid)
		}
	}
	expect("in zeroed memory", n.Version(), false)
	n.Claim(0, 1, 0)
	first := n.Version()
	expect("once claimed", first, true)

	n.Latch(first)
	expect("while latched", first, false)
	expect("while latched", n.Version(), false)
	n.Unlatch(first)
	expect("unlatched with no change", first, true)

	n.Latch(first)
	second := n.Publish(first)
	expect("after a change", first, false)
	expect("after a change", second, true)

	n.MarkObsolete()
	last := n.Version()
	expect("once obsolete", second, false)
	expect("once obsolete", last, false)

	clear(n.Bytes()[:]) // as when its page is released
	n.Claim(uint64(last), 2, 0)
	if reused := n.Version(); reused <= last || !n.Unchanged(reused) {
		t.Errorf("the version went from %#x to %#x", last, reused)
	}
}
