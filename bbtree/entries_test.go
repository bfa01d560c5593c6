package bbtree_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

// entries makes numbered keys, in order, and values that name their key and an
// edition, so that a torn or misplaced one shows.
type entries[K, V comparable] struct {
	key     func(n int) K
	number  func(K) int
	value   func(n, edition int) V
	edition func(V) int
}

// numbers take the fixed layout.
var numbers = entries[int64, [4]int64]{
	key:    func(n int) int64 { return int64(n) },
	number: func(k int64) int { return int(k) },
	value: func(n, edition int) [4]int64 {
		return [4]int64{int64(edition), int64(n), ^int64(n), ^int64(edition)}
	},
	edition: func(v [4]int64) int { return int(v[0]) },
}

// texts take the slotted layout, and some of their keys and values spill.
var texts = entries[string, string]{
	key: func(n int) string {
		return fmt.Sprintf("%06d%s%06d", n/16, strings.Repeat("/", []int{0, 9, 40, 300}[n/16%4]), n)
	},
	number: func(k string) int { return leadingNumber(k[max(len(k)-6, 0):]) },
	value: func(n, edition int) string {
		return strings.Repeat(fmt.Sprintf("%d %d,", edition, n), []int{1, 1, 2, 8, 1, 3, 250}[uint(n+edition)%7])
	},
	edition: leadingNumber,
}

func leadingNumber(text string) int {
	digits, _, _ := strings.Cut(text, " ")
	n, _ := strconv.Atoi(digits)
	return n
}

func eachLayout(t *testing.T, fixed, slotted func(*testing.T)) {
	t.Run("fixed", fixed)
	t.Run("slotted", slotted)
}

// is returns a test of whether an answer is entry n, in any edition.
func (e entries[K, V]) is(n int) func(K, V, bool) bool {
	return func(k K, v V, ok bool) bool { return ok && n >= 0 && k == e.key(n) && v == e.value(n, e.edition(v)) }
}

func (e entries[K, V]) filled(count int, opts ...bbtree.Option) *bbtree.Map[K, V] {
	m := bbtree.New[K, V](opts...)
	for n := range count {
		must(m.Set(e.key(n), e.value(n, 0)))
	}
	return m
}
