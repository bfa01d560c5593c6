package view

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/plan"
	"github.com/offheap-go/bbtree/page"
)

// Codecs is how a map's keys and values are encoded.
type Codecs[K, V any] struct {
	Keys   Coder[K]
	Values Coder[V]

	loops sync.Pool // of *loop[K, V]
}

// defaults holds a *Codecs[K, V] for each such type that has been used.
var defaults sync.Map

// NewCodecs returns the codecs that the settings ask for.
func NewCodecs[K, V any](s *Settings) (*Codecs[K, V], error) {
	isDefault, name := s.Keys == nil && s.Values == nil, reflect.TypeFor[*Codecs[K, V]]()
	if known, ok := defaults.Load(name); ok && isDefault {
		return known.(*Codecs[K, V]), nil
	}
	if s.Keys != nil && plan.Unordered(s.Keys) {
		return nil, fmt.Errorf("%w: the %s codec does not keep order, so it cannot encode keys; use codec.KeyBy",
			fault.ErrType, s.Keys.Name())
	}
	c := new(Codecs[K, V])
	if err := c.Keys.init("key", s.Keys, plan.ForKey); err != nil {
		return nil, err
	}
	if err := c.Values.init("value", s.Values, plan.ForValue); err != nil {
		return nil, err
	}
	if isDefault {
		defaults.Store(name, c)
	}
	return c, nil
}

// Layout returns the layout of nodes that suits the codecs.
func (c *Codecs[K, V]) Layout() page.Layout { return page.LayoutFor(c.Keys.Width, c.Values.Width) }

func (c *Coder[T]) init(role string, given Named, compile func(reflect.Type) (*plan.Plan, error)) (err error) {
	c.role, c.Width, c.immutable = role, -1, isImmutable(reflect.TypeFor[T]())
	if given == nil {
		if c.plan, err = compile(reflect.TypeFor[T]()); err != nil {
			return err
		}
		c.Name = c.plan.Name
	} else {
		custom, ok := given.(codec.Codec[T])
		if !ok {
			return fmt.Errorf("%w: the %s codec %q does not encode %v", fault.ErrType, role, given.Name(), reflect.TypeFor[T]())
		}
		if c.Name, c.plan = plan.StoredName(given), plan.Of(given); c.plan == nil {
			c.custom = custom
		}
		c.image = plan.Under(given)
	}
	if c.plan != nil {
		c.shape, c.flat, c.image = c.plan.Shape, c.plan.Flat(), c.plan
	}
	if c.image != nil {
		c.Width = c.image.Width
	}
	if c.shape == plan.Unsigned {
		c.flip = signBit
	}
	return nil
}

func (c *Codecs[K, V]) decode(key, value []byte) (k K, v V, err error) {
	if k, err = c.Keys.decode(key); err == nil {
		v, err = c.Values.decode(value)
	}
	return k, v, err
}

// isImmutable reports whether t holds nothing but numbers, booleans and strings.
func isImmutable(t reflect.Type) bool {
	switch kind := t.Kind(); kind {
	case reflect.Struct:
		for field := range t.Fields() {
			if !isImmutable(field.Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return isImmutable(t.Elem())
	default:
		return kind <= reflect.Complex128 || kind == reflect.String
	}
}
