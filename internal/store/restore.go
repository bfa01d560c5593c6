package store

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A source calls f with a map's entries in order, until it fails.
type source func(f func(key, value []byte) error) error

// fill builds the load's content from a source, through a converter if there is one.
func (l *load) fill(loader *tree.Loader, entries source, converter *schema.Converter) error {
	l.loader = loader
	var converted []byte
	err := entries(func(key, value []byte) (err error) {
		if converter != nil {
			if converted, err = converter.Append(converted[:0], value); err != nil {
				return err
			}
			value = converted
		}
		return loader.Add(key, value)
	})
	if err == nil {
		l.root, l.entries, err = loader.Finish()
	}
	return err
}

// fillFrom builds the load's content from one of a stream's maps.
func (l *load) fillFrom(s *stream, from Verified) error {
	converter, err := from.Match(l.Type)
	if err == nil {
		err = l.fill(l.Tree.NewLoader(), func(f func(key, value []byte) error) error { return s.drain(from.Root, f) }, converter)
	}
	if err != nil {
		return fmt.Errorf("restoring map %q: %w", from.Name, err)
	}
	return nil
}

// fillChosen builds the load's content from the stream's map of the same name,
// or its only one.
func (l *load) fillChosen(s *stream) error {
	var names []string
	for _, m := range s.maps {
		names = append(names, m.Name)
	}
	name, err := choose(names, l.Name)
	if err != nil {
		return fmt.Errorf("restoring from a stream: %w", err)
	} else if len(names) == 0 {
		return nil
	}
	return l.fillFrom(s, s.maps[slices.Index(names, name)])
}

func (l *load) discard() {
	if l.loader != nil {
		l.loader.Discard()
	}
}

// RestoreTree gives a memory map the entries of a stream, or changes nothing.
func RestoreTree(t *tree.Tree, mapType Type, r io.Reader) error {
	if err := t.Err(); err != nil {
		return err
	}
	s, err := readStream(r)
	if err != nil {
		return err
	}
	defer s.Close()
	l := load{Map: &Map{Name: DefaultName, Type: mapType, Tree: t}}
	if err := l.fillChosen(s); err != nil {
		l.discard()
		return err
	}
	t.Pause()
	if err := t.Err(); err != nil {
		t.Resume()
		l.discard()
		return err
	}
	remains := t.ReplacePaused(l.root, l.entries)
	t.Resume()
	remains.Release()
	return nil
}

// RestoreMap gives one map the entries of a stream, durably, or changes nothing.
func (s *Store) RestoreMap(m *Map, r io.Reader) error {
	return s.restore(r, func(from *stream, plan *replacement) error {
		plan.loads = []*load{{Map: m}}
		if err := m.Tree.Err(); err != nil {
			return err
		}
		return plan.loads[0].fillChosen(from)
	})
}

// Restore gives the store the maps of a stream, durably, or changes nothing. A
// map with open handles keeps its type, and is emptied if the stream lacks it.
// Every other map is replaced or dropped.
func (s *Store) Restore(r io.Reader) error {
	return s.restore(r, func(from *stream, plan *replacement) error {
		kept := make(map[string]*load)
		for _, m := range s.maps {
			if m.handles.Load() == 0 {
				plan.drops = append(plan.drops, m)
			} else {
				kept[m.Name] = &load{Map: m}
				plan.loads = append(plan.loads, kept[m.Name])
			}
		}
		for _, source := range from.maps {
			l := kept[source.Name]
			if l == nil {
				id, err := s.nextID(len(plan.loads) - len(kept))
				if err != nil {
					return err
				}
				l = &load{Map: s.newMap(source.Name, id, source.Type), isNew: true}
				plan.loads = append(plan.loads, l)
			}
			if err := l.fillFrom(from, source); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) restore(r io.Reader, prepare func(*stream, *replacement) error) error {
	if err := s.log.Err(); err != nil {
		return err
	}
	from, err := readStream(r) // before locking, since r may stall
	if err != nil {
		return err
	}
	defer from.Close()
	s.admin.Lock()
	defer s.admin.Unlock()
	if s.closed {
		return errClosed
	}
	if s.image.MakeRoom(from.Size()) != nil {
		_ = s.Checkpoint() // which may free enough; if not, the load says so
	}
	return s.replace(func(plan *replacement) error { return prepare(from, plan) })
}

// convert returns m if it has the wanted type, or else replaces it with a map that does.
func (s *Store) convert(m *Map, wanted Type) (*Map, error) {
	converter, err := m.Match(wanted)
	if err != nil {
		return nil, fmt.Errorf("map %q: %w", m.Name, err)
	} else if converter == nil {
		return m, nil
	}
	if m.handles.Load() > 0 {
		return nil, fmt.Errorf("%w: map %q cannot gain fields while it is open as %s", fault.ErrType, m.Name, m.Value)
	}
	id, err := s.nextID(0)
	if err != nil {
		return nil, err
	}
	l := &load{Map: s.newMap(m.Name, id, wanted), isNew: true}
	return l.Map, s.replace(func(plan *replacement) error {
		plan.drops, plan.loads = []*Map{m}, []*load{l}
		loader := l.Tree.NewLoader()
		loader.PastLimit = true
		return l.fill(loader, m.Tree.Each, converter)
	})
}

// replace prepares a replacement and makes it, or frees what was prepared. The
// caller holds s.admin.
func (s *Store) replace(prepare func(*replacement) error) error {
	var plan replacement
	err := s.makeOrDiscard(&plan, prepare(&plan))
	for _, r := range plan.remains {
		r.Release()
	}
	return err
}

func (s *Store) makeOrDiscard(plan *replacement, err error) error {
	s.saving.Lock() // until the loads are linked or freed, none of their pages is handed back
	defer s.saving.Unlock()
	if err == nil && s.options.ReadOnly { // it has no writers to pause
		s.mu.Lock()
		s.publish(plan)
		s.mu.Unlock()
	} else if err == nil {
		err = s.publishDurably(plan)
	}
	if plan.made {
		return nil // it is durable, even if the second mirror has to wait for room
	}
	for _, l := range plan.loads {
		l.discard()
	}
	return err
}

func (s *Store) publishDurably(plan *replacement) error {
	if err := cmp.Or(s.log.Err(), s.file.CheckLinked()); err != nil {
		return err
	}
	// Writers to the affected maps wait during the last checkpoint, so as much
	// as can be is saved ahead of it.
	if s.image.Usage().Unsaved >= minUnsaved {
		if _, err := s.save(plan.listings(), page.Ref{}); err != nil {
			return err
		}
		if err := s.checkpoint(&replacement{loadsWait: true}); err != nil {
			return err
		}
	}
	return s.checkpoint(plan)
}
