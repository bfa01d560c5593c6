package unsync

import (
	"iter"

	"github.com/offheap-go/bbtree/internal/view"
)

// A SetSpan is a range of a set's keys: bbtree.Span without the values. It holds
// bounds, not keys, so it shows the set as it is when read. An inverted span is
// empty, and so is the zero SetSpan.
type SetSpan[K any] view.Span[K, struct{}]

func (s SetSpan[K]) view() view.Span[K, struct{}] { return view.Span[K, struct{}](s) }

// From narrows the span to the keys at or above k.
func (s SetSpan[K]) From(k K) SetSpan[K] { return SetSpan[K](s.view().From(k)) }

// Above narrows the span to the keys above k.
func (s SetSpan[K]) Above(k K) SetSpan[K] { return SetSpan[K](s.view().Above(k)) }

// To narrows the span to the keys at or below k.
func (s SetSpan[K]) To(k K) SetSpan[K] { return SetSpan[K](s.view().To(k)) }

// Below narrows the span to the keys below k.
func (s SetSpan[K]) Below(k K) SetSpan[K] { return SetSpan[K](s.view().Below(k)) }

// Range narrows the span to the keys with lo <= key < hi.
func (s SetSpan[K]) Range(lo, hi K) SetSpan[K] { return SetSpan[K](s.view().Range(lo, hi)) }

// Prefix narrows the span to the keys that start with p. It panics unless keys
// are strings or byte slices.
func (s SetSpan[K]) Prefix(p K) SetSpan[K] { return SetSpan[K](s.view().Prefix(p)) }

// Leading narrows the span to the struct keys whose first fields equal those of
// k. It panics unless keys are structs with that many fields.
func (s SetSpan[K]) Leading(k K, fields int) SetSpan[K] {
	return SetSpan[K](s.view().Leading(k, fields))
}

// LeadingPrefix does what Leading does, except that the last of the fields, a
// string or byte slice, need only start with that of k.
func (s SetSpan[K]) LeadingPrefix(k K, fields int) SetSpan[K] {
	return SetSpan[K](s.view().LeadingPrefix(k, fields))
}

// All yields the keys in ascending order.
func (s SetSpan[K]) All() iter.Seq[K] { return s.view().Keys() }

// Backward yields the keys in descending order.
func (s SetSpan[K]) Backward() iter.Seq[K] { return keysOf(s.view().Backward()) }

// Raw yields the encoded keys in ascending order. The slice is reused at the next
// step: copy what you keep, and do not change it.
func (s SetSpan[K]) Raw() iter.Seq[[]byte] { return keysOf(s.view().Raw()) }

// Min returns the least key, or false if there is none.
func (s SetSpan[K]) Min() (K, bool) { return keyOf((*view.Span[K, struct{}])(&s).End(false)) }

// Max returns the greatest key, or false if there is none.
func (s SetSpan[K]) Max() (K, bool) { return keyOf((*view.Span[K, struct{}])(&s).End(true)) }

// Count returns the number of keys, in logarithmic time.
func (s SetSpan[K]) Count() int { return s.view().Count() }

// Cursor returns a cursor over the keys. It is invalid until it is positioned.
func (s SetSpan[K]) Cursor() *SetCursor[K] { return (*SetCursor[K])(s.view().Cursor()) }

func keyOf[K any](k K, _ struct{}, ok bool) (K, bool) { return k, ok }

func keysOf[K, V any](entries iter.Seq2[K, V]) iter.Seq[K] {
	return func(yield func(K) bool) {
		entries(func(k K, _ V) bool { return yield(k) })
	}
}
