package schema

import (
	"errors"
	"fmt"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

// A node is a type together with how it is encoded.
type node struct {
	*syntax.Type
	plan     *plan.Plan // of a leaf
	key      bool
	desc     bool
	elem     *node
	fields   []*node // beside Type.Fields
	least    int     // the fewest bytes that an encoding takes
	variable bool    // some take more
}

type builder struct {
	key    bool
	built  map[*syntax.Type]*node
	slices []*node // in the order met
}

// build leaves the elements of slices until last. By then, any enclosing type
// that they refer back to is finished.
func build(t *syntax.Type, key bool) (*node, error) {
	b := builder{key: key, built: map[*syntax.Type]*node{}}
	root, err := b.build(t, false, true)
	for i := 0; i < len(b.slices) && err == nil; i++ {
		slice := b.slices[i]
		slice.elem, err = b.build(slice.Elem, false, false)
	}
	return root, err
}

var errHuge = fmt.Errorf("the type takes more than %d bytes", entry.MaxValue)

func (b *builder) build(t *syntax.Type, desc, whole bool) (_ *node, err error) {
	if n := b.built[t]; n != nil {
		return n, nil
	}
	n := &node{Type: t, key: b.key, desc: desc}
	b.built[t] = n
	switch t.Kind {
	case syntax.Struct:
		return n, b.buildFields(n)
	case syntax.Array:
		if n.elem, err = b.build(t.Elem, desc, false); err != nil {
			return nil, err
		}
		if n.elem.least > 0 && t.Len > entry.MaxValue/n.elem.least {
			return nil, errHuge
		}
		n.least, n.variable = t.Len*n.elem.least, t.Len > 0 && n.elem.variable
	case syntax.Slice:
		if b.key {
			return nil, errors.New("a key cannot hold a slice other than []byte")
		}
		b.slices = append(b.slices, n)
		n.least, n.variable = 1, true
	default:
		if err = n.planLeaf(whole); err == nil {
			n.least, n.variable = n.plan.Least(), n.plan.Width < 0
		}
	}
	return n, err
}

func (b *builder) buildFields(n *node) error {
	for _, f := range n.Fields {
		if f.Desc && !b.key {
			return fmt.Errorf("field %s: desc applies only to keys", f.Name)
		}
		field, err := b.build(f.Type, n.desc != f.Desc, false)
		if err != nil {
			return err
		}
		if n.least += field.least; n.least > entry.MaxValue {
			return errHuge
		}
		n.variable = n.variable || field.variable
		n.fields = append(n.fields, field)
	}
	return nil
}
