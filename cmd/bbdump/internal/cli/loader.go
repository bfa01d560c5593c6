package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/rows"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A loader sorts rows by putting them in a tree.
type loader struct {
	*app
	rows.Reader
	duplicates duplicates

	tree               *tree.Tree
	old                []byte
	repeats, conflicts int64
	firstRepeat        int // line
}

func (l *loader) load(in, out string) error {
	name, err := l.newMapName()
	if err != nil {
		return err
	}
	o, err := l.planOutput(out, in)
	if err != nil {
		return err
	}
	input := l.stdin
	if in != "-" {
		file, err := os.Open(in)
		if err != nil {
			return err
		}
		defer file.Close()
		input = file
	}

	memory := arena.New()
	defer memory.Close()
	keys, values := l.Codecs.Key, l.Codecs.Value
	mapType := store.Type{Key: keys.Name(), Value: values.Name(), Layout: page.LayoutFor(keys.Width(), values.Width())}
	if l.tree, err = tree.New(tree.Config{Arena: memory, Layout: mapType.Layout}); err != nil {
		return err
	}
	if err := l.readAll(input); err != nil {
		return exitError{exitFailure, fmt.Errorf("%s: %w", in, err)}
	}
	m := source.OfTree(name, mapType, l.tree)
	size, err := l.writeStore(o, []source.Map{m})
	if err == nil {
		l.wrote(out, size, m)
	}
	return err
}

func (l *loader) readAll(input io.Reader) error {
	l.meter.Begin("reading rows", 0)
	l.Add = l.add
	if err := l.Read(input); err != nil {
		return err
	}
	for _, note := range l.Notes {
		l.warn("%s", note)
	}
	if l.tree.Len() == 0 {
		l.warn("the input has no entries")
	}
	if l.repeats > 0 {
		l.warn("skipped %s with the key and value of an earlier one, the first at line %d", show.Some(l.repeats, "row"), l.firstRepeat)
	}
	if l.conflicts == 0 {
		return nil
	}
	conflicts := show.Some(l.conflicts, "row") + " gave an earlier key another value"
	if l.duplicates == refuse {
		return fmt.Errorf("%s; choose with --duplicates first or last", conflicts)
	}
	l.warn("%s; the %s was kept", conflicts, l.duplicates)
	return nil
}

func (l *loader) add(line int, key, value []byte) error {
	const conflictsToList = 10
	l.meter.Add(1)
	result, err := l.tree.Apply(&tree.Change{Key: key, Value: value, When: tree.IfAbsent})
	if err != nil || !result.Found {
		return err
	}
	if l.old, _ = l.tree.Get(key, l.old[:0]); bytes.Equal(l.old, value) {
		if l.repeats++; l.repeats == 1 {
			l.firstRepeat = line
		}
		return nil
	}
	if l.conflicts++; l.conflicts <= conflictsToList {
		l.warn("line %d: the key %s has the value %s, and had %s", line,
			show.Brief(l.Codecs.Key, key), show.Brief(l.Codecs.Value, value), show.Brief(l.Codecs.Value, l.old))
		l.meter.Begin("reading rows", 0)
		l.meter.Add(int64(line))
	}
	if l.duplicates == keepLast {
		_, err = l.tree.Apply(&tree.Change{Key: key, Value: value})
	}
	return err
}
