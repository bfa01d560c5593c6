package unsync

import (
	"fmt"
	"iter"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/view"
)

// A Set is an ordered set in memory: a Map that stores no values, with the same
// rules. The zero Set is empty and ready to use. A Set must not be copied.
//
// The methods that take another set read both in place, and their loops see
// writes to either. If the other has a different key codec, they first copy it,
// so that its keys are ordered and told apart as this set's are.
type Set[K any] view.Map[K, struct{}]

// NewSet returns an empty set. It panics on a key type or option that can never
// work, with an error that says why.
func NewSet[K any](opts ...bbtree.Option) *Set[K] {
	return (*Set[K])(view.NewSet[K]("unsync.NewSet", opts))
}

func (s *Set[K]) view() *view.Map[K, struct{}] { return (*view.Map[K, struct{}])(s) }

// Len returns the number of keys.
func (s *Set[K]) Len() int { return s.view().Len() }

// Contains reports whether k is present.
func (s *Set[K]) Contains(k K) bool { return (*view.Map[K, struct{}])(s).Contains(k) }

// ContainsMany sets found[i] to Contains(keys[i]). On a large set it is several
// times faster, because the lookups overlap. It panics if found is shorter than
// keys.
func (s *Set[K]) ContainsMany(keys []K, found []bool) {
	if len(found) < len(keys) {
		panic(fmt.Sprintf("bbtree: ContainsMany of %d keys into %d flags", len(keys), len(found)))
	}
	s.view().GetMany(keys, make([]struct{}, len(keys)), found)
}

// All yields the keys in ascending order.
func (s *Set[K]) All() iter.Seq[K] { return s.view().Span().Keys() }

// Backward yields the keys in descending order.
func (s *Set[K]) Backward() iter.Seq[K] { return s.Span().Backward() }

// Min returns the least key, or false if there is none.
func (s *Set[K]) Min() (K, bool) { return keyOf(s.asMap().Min()) }

// Max returns the greatest key, or false if there is none.
func (s *Set[K]) Max() (K, bool) { return keyOf(s.asMap().Max()) }

// At returns the key that has i keys below it, in logarithmic time, or false if
// i is out of range.
func (s *Set[K]) At(i int) (K, bool) { return keyOf(s.view().At(i)) }

// Rank returns how many keys are below k, and whether k is present, in
// logarithmic time.
func (s *Set[K]) Rank(k K) (index int, found bool) { return s.view().Rank(k) }

// Cursor returns a cursor over the keys. It is invalid until it is positioned.
func (s *Set[K]) Cursor() *SetCursor[K] { return s.Span().Cursor() }

// Span returns the span of all keys.
func (s *Set[K]) Span() SetSpan[K] { return SetSpan[K](s.view().Span()) }

// From returns the span of the keys at or above k.
func (s *Set[K]) From(k K) SetSpan[K] { return s.Span().From(k) }

// Above returns the span of the keys above k.
func (s *Set[K]) Above(k K) SetSpan[K] { return s.Span().Above(k) }

// To returns the span of the keys at or below k.
func (s *Set[K]) To(k K) SetSpan[K] { return s.Span().To(k) }

// Below returns the span of the keys below k.
func (s *Set[K]) Below(k K) SetSpan[K] { return s.Span().Below(k) }

// Range returns the span of the keys with lo <= key < hi.
func (s *Set[K]) Range(lo, hi K) SetSpan[K] { return s.Span().Range(lo, hi) }

// Prefix returns the span of the keys that start with p. It panics unless keys
// are strings or byte slices.
func (s *Set[K]) Prefix(p K) SetSpan[K] { return s.Span().Prefix(p) }

// Leading returns the span of the struct keys whose first fields equal those of
// k. It panics unless keys are structs with that many fields.
func (s *Set[K]) Leading(k K, fields int) SetSpan[K] { return s.Span().Leading(k, fields) }

// LeadingPrefix returns what Leading does, except that the last of the fields,
// a string or byte slice, need only start with that of k.
func (s *Set[K]) LeadingPrefix(k K, fields int) SetSpan[K] { return s.Span().LeadingPrefix(k, fields) }

// Clone returns a set with the keys and options of s, as [Map.Clone] does.
func (s *Set[K]) Clone() *Set[K] { return (*Set[K])(s.asMap().Clone()) }

// Snapshot returns the set's present keys, as [Map.Snapshot] does.
func (s *Set[K]) Snapshot() *bbtree.Snapshot[K, struct{}] { return s.asMap().Snapshot() }

// Stats returns the size of the set.
func (s *Set[K]) Stats() bbtree.Stats { return s.asMap().Stats() }

// Check verifies every invariant and decodes every key. Its error wraps
// ErrCorrupt, ErrDecode or ErrClosed.
func (s *Set[K]) Check() error { return s.view().Check() }

// Close releases the set's memory, as [Map.Close] does.
func (s *Set[K]) Close() error { return s.view().Close() }
