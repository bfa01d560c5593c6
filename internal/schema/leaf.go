package schema

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// planLeaf plans a leaf that is a whole key or value, or else a part of one. A
// part is planned as the only field of a struct, which has the same memory.
func (n *node) planLeaf(whole bool) (err error) {
	t := n.Type
	if !whole {
		t = &syntax.Type{Kind: syntax.Struct, Fields: []syntax.Field{{Type: t, Desc: n.desc}}}
	}
	n.plan, err = planFor(standIn(t), n.key)
	return err
}

// scalar reports whether n is written as one piece of text.
func (n *node) scalar() bool { return n.Kind.Leaf() || n.ByteArray() }

// formatScalar adds to dst the bare text of the scalar that src starts with.
func (n *node) formatScalar(dst, src []byte) (out, rest []byte, err error) {
	switch {
	case n.ByteArray() && len(src) < n.Len:
		return dst, nil, errShort
	case n.ByteArray():
		return hex.AppendEncode(dst, n.flipped(src[:n.Len])), src[n.Len:], nil
	case n.plan.Shape == plan.String:
		return append(dst, src...), nil, nil
	}
	if out, rest, err = forms[n.Kind].format(dst, n.plan, src); err != nil {
		return dst, nil, fmt.Errorf("%w: the bytes are not a valid %v", fault.ErrDecode, n.Type)
	}
	return out, rest, nil
}

// parseScalar is the inverse of formatScalar.
func (n *node) parseScalar(dst []byte, text string) ([]byte, error) {
	if n.ByteArray() {
		raw, err := hex.DecodeString(text)
		if err != nil || len(raw) != n.Len {
			return nil, fmt.Errorf("%.40q is not a valid %v, which takes %d hex digits", text, n.Type, 2*n.Len)
		}
		return append(dst, n.flipped(raw)...), nil
	}
	out, err := forms[n.Kind].parse(dst, n.plan, text)
	if err == nil {
		return out, nil
	}
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		err = number.Err // without the text a second time
	}
	return nil, fmt.Errorf("%.40q is not a valid %v: %w", text, n.Type, err)
}

// flipped both encodes and decodes a byte array.
func (n *node) flipped(b []byte) []byte {
	if !n.desc {
		return b
	}
	flipped := make([]byte, len(b))
	for i, c := range b {
		flipped[i] = ^c
	}
	return flipped
}

// plain reports whether text is printable ASCII that no notation escapes.
func plain(text []byte) bool {
	for _, c := range text {
		if !plainBytes[c] {
			return false
		}
	}
	return true
}

var plainBytes = func() (is [256]bool) {
	for c := ' '; c <= '~'; c++ {
		is[c] = c != '"' && c != '\\'
	}
	return is
}()
