package plan

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A move takes one number between a value and its encoding. A flat type, which is
// numbers and booleans at fixed places, needs nothing else. Decoding a run of them
// makes each move for the whole run, so choosing what to do costs once.
type move struct {
	kind          moveKind
	width         int
	memory, coded uintptr // offsets
	mask          uint64  // as its step's
	step          *step
}

type moveKind uint8

const (
	moveByte moveKind = iota
	moveCopy2
	moveCopy4
	moveCopy8
	moveBlock // a longer copy
	moveSwap2
	moveSwap4
	moveSwap8
	moveBool
	moveFloat // in a key
)

const (
	// mostMoves bounds the unrolling of arrays.
	mostMoves = 64
	// shortestBlock is the fewest bytes that are worth a call to copy.
	shortestBlock = 33
)

// flatten adds the moves of a part that lies at those offsets, or returns nil if
// it is not flat.
func (p *program) flatten(moves []move, memory, coded uintptr) []move {
	for i := 0; i < len(p.steps) && moves != nil; i++ {
		s := &p.steps[i]
		m := move{width: s.width, memory: memory + s.offset, coded: coded, mask: s.mask, step: s}
		switch {
		case s.op == opCopy:
			moves = appendCopies(moves, m)
		case s.op == opBigEndian && s.width == int(s.size):
			m.kind = [...]moveKind{1: moveByte, 2: moveSwap2, 4: moveSwap4, 8: moveSwap8}[s.width]
			moves = append(moves, m)
		case s.op == opBool:
			m.kind, m.mask = moveBool, uint64(s.flip)
			moves = append(moves, m)
		case s.op == opFloatKey:
			m.kind = moveFloat
			moves = append(moves, m)
		case s.op == opArray:
			for j := uintptr(0); j < uintptr(s.count) && moves != nil; j++ {
				moves = s.elem.flatten(moves, m.memory+j*s.size, coded+j*uintptr(s.elem.least))
			}
		default:
			return nil
		}
		if coded += uintptr(s.width); len(moves) > mostMoves {
			return nil
		}
	}
	return moves
}

// appendCopies covers a copy with pieces of one size, the last of which may overlap.
func appendCopies(moves []move, whole move) []move {
	if whole.width >= shortestBlock {
		whole.kind = moveBlock
		return append(moves, whole)
	}
	log := min(bits.Len(uint(whole.width))-1, 3)
	for at, size := 0, 1<<log; at < whole.width; at += size {
		skip := uintptr(min(at, whole.width-size))
		moves = append(moves, move{kind: moveByte + moveKind(log), memory: whole.memory + skip, coded: whole.coded + skip})
	}
	return moves
}

// Flat reports whether DecodeRun may be used. A flat type's encodings have one
// width, and decode without allocating.
func (p *Plan) Flat() bool { return p.moves != nil }

// putFlat writes the encoding of the value at v to the Width bytes at dst.
func (p *Plan) putFlat(dst, v unsafe.Pointer) {
	for i := range p.moves {
		m := &p.moves[i]
		switch to, from := unsafe.Add(dst, m.coded), unsafe.Add(v, m.memory); m.kind {
		case moveByte, moveBool:
			*(*byte)(to) = *(*byte)(from) ^ byte(m.mask)
		case moveCopy2:
			*(*[2]byte)(to) = *(*[2]byte)(from)
		case moveCopy4:
			*(*[4]byte)(to) = *(*[4]byte)(from)
		case moveCopy8:
			*(*[8]byte)(to) = *(*[8]byte)(from)
		case moveBlock:
			copy(memoryAt(to, m.width), memoryAt(from, m.width))
		case moveSwap2:
			binary.BigEndian.PutUint16((*[2]byte)(to)[:], *(*uint16)(from)^uint16(m.mask))
		case moveSwap4:
			binary.BigEndian.PutUint32((*[4]byte)(to)[:], *(*uint32)(from)^uint32(m.mask))
		case moveSwap8:
			binary.BigEndian.PutUint64((*[8]byte)(to)[:], *(*uint64)(from)^m.mask)
		case moveFloat:
			appendBigEndian(memoryAt(to, m.width)[:0], orderFloat(m.step.load(from), m.width)^m.mask, m.width)
		}
	}
}

// DecodeRun sets the count values of a flat type that lie end to end at v, from
// the encodings that do so in src. If it returns false, Decode can say which is
// malformed and how. It is safe though src is changing.
func (p *Plan) DecodeRun(src []byte, v unsafe.Pointer, count int) bool {
	size, width := p.size, uintptr(p.Width)
	if len(src) != count*p.Width {
		return false
	}
	for i := range p.moves {
		m := &p.moves[i]
		c := column{unsafe.Add(v, m.memory), unsafe.Add(unsafe.Pointer(unsafe.SliceData(src)), m.coded)}
		// Offsets and not pointers advance, since one past the end is not a pointer.
		to, from, end, mask := uintptr(0), uintptr(0), uintptr(len(src)), m.mask
		switch m.kind {
		case moveByte:
			for ; from < end; to, from = to+size, from+width {
				*(*byte)(c.to(to)) = *(*byte)(c.from(from)) ^ byte(mask)
			}
		case moveCopy2:
			for ; from < end; to, from = to+size, from+width {
				*(*[2]byte)(c.to(to)) = *(*[2]byte)(c.from(from))
			}
		case moveCopy4:
			for ; from < end; to, from = to+size, from+width {
				*(*[4]byte)(c.to(to)) = *(*[4]byte)(c.from(from))
			}
		case moveCopy8:
			for ; from < end; to, from = to+size, from+width {
				*(*[8]byte)(c.to(to)) = *(*[8]byte)(c.from(from))
			}
		case moveSwap2:
			for ; from < end; to, from = to+size, from+width {
				*(*uint16)(c.to(to)) = binary.BigEndian.Uint16((*[2]byte)(c.from(from))[:]) ^ uint16(mask)
			}
		case moveSwap4:
			for ; from < end; to, from = to+size, from+width {
				*(*uint32)(c.to(to)) = binary.BigEndian.Uint32((*[4]byte)(c.from(from))[:]) ^ uint32(mask)
			}
		case moveSwap8:
			for ; from < end; to, from = to+size, from+width {
				*(*uint64)(c.to(to)) = binary.BigEndian.Uint64((*[8]byte)(c.from(from))[:]) ^ mask
			}
		default:
			if !m.decodeRare(c, size, width, end) {
				return false
			}
		}
	}
	return true
}

// A column is where a move starts, in a run of values and in their encodings.
type column struct{ memory, coded unsafe.Pointer }

func (c column) to(offset uintptr) unsafe.Pointer   { return unsafe.Add(c.memory, offset) }
func (c column) from(offset uintptr) unsafe.Pointer { return unsafe.Add(c.coded, offset) }

// decodeRare makes the moves that call or can fail, apart so that the others keep
// their registers.
func (m *move) decodeRare(c column, size, width, end uintptr) bool {
	for to, from := uintptr(0), uintptr(0); from < end; to, from = to+size, from+width {
		switch src := memoryAt(c.from(from), m.width); m.kind {
		case moveBlock:
			copy(memoryAt(c.to(to), m.width), src)
		case moveBool:
			truth := src[0] ^ byte(m.mask)
			if *(*bool)(c.to(to)) = truth == 1; truth > 1 {
				return false
			}
		default:
			x, err := unorderFloat(bigEndian(src, m.width)^m.mask, m.width)
			if err != nil {
				return false
			}
			m.step.store(c.to(to), x)
		}
	}
	return true
}
