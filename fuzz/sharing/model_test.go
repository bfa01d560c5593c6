package sharing

import (
	"fmt"

	"github.com/anishathalye/porcupine"
)

const maxKeys = 64

// An id names a value. Every write in a history stores a new one.
type id int16

const (
	absent id = 0
	torn   id = -1 // no write stored it
)

// A state is each key's value.
type state [maxKeys]id

type verb string

const (
	get      verb = "Get"
	set      verb = "Set"
	remove   verb = "Delete"
	swap     verb = "Swap"
	getOrSet verb = "GetOrSet"
	take     verb = "Take"
	toggle   verb = "Update" // removes the key if it is there, and else sets it
	popMin   verb = "PopMin"
	popMax   verb = "PopMax"
	least    verb = "Min"
	greatest verb = "Max"
	ceiling  verb = "From.Min"
	floor    verb = "To.Max"
	clearAll verb = "Clear"
	commit   verb = "Commit" // sets the key, and deletes the batchDeletes after it
	snapshot verb = "Snapshot"
)

const batchDeletes = 3

type call struct {
	verb  verb
	key   int
	value id
}

// A reply has what its verb returns, and zeros besides.
type reply struct {
	key     int
	value   id
	existed bool
	all     state
}

// nearest returns the first entry from key on, in steps of 1 or -1.
func (s *state) nearest(key, step int) reply {
	for ; 0 <= key && key < maxKeys; key += step {
		if s[key] != absent {
			return reply{key: key, value: s[key]}
		}
	}
	return reply{}
}

// apply is what a call does when nothing else is going on.
func (s *state) apply(c call) (r reply) {
	old := s[c.key]
	switch c.verb {
	case get:
		r.value = old
	case set:
		s[c.key] = c.value
	case remove:
		r.existed, s[c.key] = old != absent, absent
	case swap:
		r.value, s[c.key] = old, c.value
	case take:
		r.value, s[c.key] = old, absent
	case getOrSet:
		if r.existed = old != absent; !r.existed {
			s[c.key] = c.value
		}
		r.value = s[c.key]
	case toggle:
		if r.value, s[c.key] = old, absent; old == absent {
			s[c.key] = c.value
		}
	case popMin:
		r = s.nearest(0, 1)
		s[r.key] = absent
	case popMax:
		r = s.nearest(maxKeys-1, -1)
		s[r.key] = absent
	case least:
		r = s.nearest(0, 1)
	case greatest:
		r = s.nearest(maxKeys-1, -1)
	case ceiling:
		r = s.nearest(c.key, 1)
	case floor:
		r = s.nearest(c.key, -1)
	case clearAll:
		*s = state{}
	case commit:
		clear(s[c.key:min(c.key+1+batchDeletes, maxKeys)])
		s[c.key] = c.value
	case snapshot:
		r.all = *s
	}
	return r
}

var orderedMap = porcupine.Model{
	Init: func() any { return state{} },
	Step: func(before, input, output any) (bool, any) {
		s := before.(state)
		return s.apply(input.(call)) == output.(reply), s
	},
}

func describe(op porcupine.Operation) string {
	r := op.Output.(reply)
	text := fmt.Sprintf("%4d..%4d client %d %v: %d %d %v", op.Call, op.Return, op.ClientId, op.Input, r.key, r.value, r.existed)
	if op.Input.(call).verb == snapshot {
		text += fmt.Sprint(r.all)
	}
	return text
}
