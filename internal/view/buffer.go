package view

import "sync"

// A buffer holds one encoding, on the stack if it is known to be short. It has a
// spare place too, so that a key and its value take one trip to the pool.
type buffer struct {
	short  [32]byte
	pooled *spaces
}

type spaces struct{ main, spare []byte }

var spacePool = sync.Pool{New: func() any { return new(spaces) }}

func (b *buffer) spaces() *spaces {
	if b.pooled == nil {
		b.pooled = spacePool.Get().(*spaces)
	}
	return b.pooled
}

// space returns pooled space, to be updated with keep if it grows.
func (b *buffer) space() []byte { return b.spaces().main[:0] }

func (b *buffer) keep(grown []byte) []byte {
	b.pooled.main = grown
	return grown
}

func (b *buffer) spare() []byte { return b.spaces().spare[:0] }

func (b *buffer) keepSpare(grown []byte) []byte {
	b.pooled.spare = grown
	return grown
}

func (b *buffer) release() {
	if b.pooled != nil {
		spacePool.Put(b.pooled)
	}
}

// takeSpare takes over another buffer's pooled space, if it has any, and uses the
// spare place of it.
func (b *buffer) takeSpare(other *buffer) {
	if s := other.pooled; s != nil {
		s.main, s.spare = s.spare, s.main
		b.pooled, other.pooled = s, nil
	}
}
