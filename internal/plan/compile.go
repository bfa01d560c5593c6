package plan

import (
	"reflect"

	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A program encodes one type: its steps' encodings, end to end.
type program struct {
	steps    []step
	least    int  // the fewest bytes that an encoding takes
	variable bool // some take more
}

// A step encodes one part of a value.
type step struct {
	op     op
	flip   byte    // 0xff under desc, which inverts every byte
	signed bool    // of an integer
	offset uintptr // of the part, within the value
	size   uintptr // in memory: of a number, or of one element
	width  int     // the fewest bytes that the encoding takes
	mask   uint64  // what a number in a key is xored with: its sign bit, and flip
	count  int     // of an array's elements
	elem   *program
	goType reflect.Type // of a slice
	path   string       // for errors
}

type op uint8

const (
	opCopy      op = iota // memory as it is; every supported host is little-endian
	opBigEndian           // an integer in a key
	opWiden               // an int or uint in a value, on a 32-bit host
	opFloatKey
	opBool
	opTimeKey
	opTimeValue
	opArray
	opFiller // a zero byte that stands for nothing in memory

	// From here on, the width varies.
	opWholeString
	opWholeBytes
	opEscapedString
	opEscapedBytes
	opCountedString
	opCountedBytes
	opAddr
	opPrefixKey
	opPrefixValue
	opSlice
)

func compile(role syntax.Family, s *syntax.Type, t reflect.Type) *Plan {
	c := compiler{key: role == syntax.Key, elems: map[*syntax.Type]*program{}}
	p := &Plan{Name: syntax.Name{Family: role, Type: s}.String(), Type: s, goType: t, size: t.Size()}
	root := place{path: t.String()}
	switch s.Kind {
	case syntax.String:
		p.Shape = String
		p.add(step{op: opWholeString})
	case syntax.Bytes:
		p.Shape = Bytes
		p.add(step{op: opWholeBytes})
	default:
		c.compile(&p.program, s, t, root)
		p.Shape = c.shape(&p.program, s, t)
	}
	p.Width = p.least
	if p.variable {
		p.Width = -1
	} else {
		p.moves = p.flatten([]move{}, 0, 0)
		p.Padded = p.Shape == General && len(p.steps) == 1 && p.steps[0].op == opCopy && p.steps[0].offset == 0 && unpaddedSize(t) == p.Width
	}
	if p.structKey = c.key && s.Kind == syntax.Struct; p.structKey {
		p.fields = make([]field, len(s.Fields))
		for i, f := range s.Fields {
			p.fields[i] = field{name: f.Name, text: f.Type.Kind.Text()}
			c.field(&p.fields[i].program, f, t, root)
		}
	}
	return p
}

// unpaddedSize counts the bytes of all of t's fields, skipped ones too.
func unpaddedSize(t reflect.Type) (size int) {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			size += unpaddedSize(field.Type)
		}
		return size
	case reflect.Array:
		return t.Len() * unpaddedSize(t.Elem())
	}
	return int(t.Size())
}

type compiler struct {
	key   bool
	elems map[*syntax.Type]*program // by slice, so that recursive types end
}

// A place is where a part lies within its value.
type place struct {
	offset uintptr
	flip   byte
	path   string
}

func (c *compiler) shape(p *program, s *syntax.Type, t reflect.Type) Shape {
	sameSize := uintptr(p.least) == t.Size()
	switch {
	case c.key && sameSize && s.Kind.Unsigned():
		return Unsigned
	case c.key && sameSize && s.Kind.Signed():
		return Signed
	case p.copies(t.Size()):
		return Memory
	}
	return General
}

func (c *compiler) compile(p *program, s *syntax.Type, t reflect.Type, at place) {
	st := step{offset: at.offset, flip: at.flip, path: at.path, size: t.Size()}
	switch s.Kind {
	case syntax.Struct:
		for _, f := range s.Fields {
			c.field(p, f, t, at)
		}
		return
	case syntax.Array:
		if s.Len == 0 {
			return
		}
		elem := new(program)
		c.compile(elem, s.Elem, t.Elem(), place{flip: at.flip, path: at.path + "[]"})
		switch {
		case len(elem.steps) == 0:
			return
		case elem.copies(t.Elem().Size()):
			st.op, st.width = opCopy, int(t.Size())
		default:
			st.op, st.width = opArray, s.Len*elem.least
			st.count, st.size, st.elem = s.Len, t.Elem().Size(), elem
			p.variable = p.variable || elem.variable
		}
	case syntax.Slice:
		st.op, st.width = opSlice, 1
		st.size, st.elem, st.goType = t.Elem().Size(), c.sliceElem(s, t, at), t
	default:
		c.leaf(&st, s.Kind)
	}
	p.add(st)
}

func (c *compiler) field(p *program, f syntax.Field, owner reflect.Type, at place) {
	sf, _ := owner.FieldByName(f.Name)
	at.offset += sf.Offset
	at.path += "." + f.Name
	if f.Desc {
		at.flip = ^at.flip
	}
	c.compile(p, f.Type, sf.Type, at)
}

// sliceElem returns the program for the elements of a slice. For a recursive
// type it may be unfinished, so nothing reads it until the plan runs.
func (c *compiler) sliceElem(s *syntax.Type, t reflect.Type, at place) *program {
	elem := c.elems[s]
	if elem == nil {
		elem = new(program)
		c.elems[s] = elem
		at = place{path: at.path + "[]"}
		c.compile(elem, s.Elem, t.Elem(), at)
		if len(elem.steps) == 0 {
			// With a byte for each element, the input's size bounds their count.
			elem.add(step{op: opFiller, width: 1, path: at.path})
		}
	}
	return elem
}

func (c *compiler) leaf(st *step, kind syntax.Kind) {
	byRole := func(key, value op) op {
		if c.key {
			return key
		}
		return value
	}
	st.width = 1
	switch kind {
	case syntax.Bool:
		st.op = opBool
	case syntax.String:
		st.op = byRole(opEscapedString, opCountedString)
	case syntax.Bytes:
		st.op = byRole(opEscapedBytes, opCountedBytes)
	case syntax.Addr:
		st.op = opAddr
	case syntax.Prefix:
		st.op, st.width = byRole(opPrefixKey, opPrefixValue), 2
	case syntax.Time:
		st.op, st.width = opTimeValue, timeValueWidth
		if c.key {
			st.op, st.width = opTimeKey, timeKeyWidth
		}
	default:
		c.number(st, kind)
	}
}

func (c *compiler) number(st *step, kind syntax.Kind) {
	st.signed, st.width = kind.Signed(), int(st.size)
	if kind == syntax.Int64 || kind == syntax.Uint64 {
		st.width = 8 // int and uint too, on every host
	}
	if st.flip != 0 {
		st.mask = ^uint64(0) >> (64 - 8*st.width)
	}
	switch {
	case !c.key && st.width == int(st.size), kind == syntax.Uint8 && st.flip == 0:
		st.op = opCopy
	case !c.key:
		st.op = opWiden
	case kind == syntax.Float32 || kind == syntax.Float64:
		st.op = opFloatKey
	default:
		st.op = opBigEndian
		if st.signed {
			st.mask ^= signBit(st.width)
		}
	}
}

// add appends a step, joining copies of adjacent memory.
func (p *program) add(st step) {
	p.least += st.width
	p.variable = p.variable || st.op >= opWholeString
	if n := len(p.steps); n > 0 && st.op == opCopy {
		if last := &p.steps[n-1]; last.op == opCopy && last.offset+uintptr(last.width) == st.offset {
			last.width += st.width
			return
		}
	}
	p.steps = append(p.steps, st)
}

// copies reports whether p only copies the whole of its type, of the given size.
func (p *program) copies(size uintptr) bool {
	return uintptr(p.least) == size && (len(p.steps) == 0 || len(p.steps) == 1 && p.steps[0].op == opCopy)
}
