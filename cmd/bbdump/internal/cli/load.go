package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/rows"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

// A duplicates says what to do when rows give one key different values.
type duplicates string

const (
	refuse    duplicates = "error"
	keepFirst duplicates = "first"
	keepLast  duplicates = "last"
)

func (a *app) loadCommand() *cobra.Command {
	l := &loader{app: a, duplicates: refuse}
	c := command("load IN OUT", "Build a store from CSV, TSV or JSON Lines",
		`IN may be - for standard input. Rows may come in any order. A table has a column
for each field of the key, then of the value. A JSON line is {"key":…,"value":…}.`,
		func(args []string) error { return l.load(args[0], args[1]) })
	c.Example = `  bbdump load sizes.csv sizes.bbt --key string --value uint64
  bbdump load visits.csv visits.bbt --key 'struct{User string; At time desc}' --value 'struct{Page string}'
  bbdump load words.txt words.bbt --key string --value 'struct{}' --format text --header=false`
	typeFlags(c, &l.Codecs)
	cobra.CheckErr(errors.Join(c.MarkFlagRequired("key"), c.MarkFlagRequired("value")))
	choiceFlag(c, &l.Format, "format", "the input's format, if it cannot be told", rows.CSV, rows.TSV, rows.Text, rows.JSONL)
	choiceFlag(c, &l.duplicates, "duplicates", "which row wins when a key has two values", refuse, keepFirst, keepLast)
	flags := c.Flags()
	flags.BoolFunc("header", "the first row names the columns; --header=false if it is an entry", func(text string) error {
		header, err := strconv.ParseBool(text)
		l.Header = &header
		return err
	})
	flags.Func("delimiter", "the `character` between fields, if it cannot be told", func(text string) (err error) {
		l.Delimiter, err = parseDelimiter(text)
		return err
	})
	flags.Func("encoding", "the `name` of the input's encoding, if it is not UTF-8 and has no byte order mark", func(name string) (err error) {
		if l.Encoding, err = htmlindex.Get(name); l.Encoding == unicode.UTF8 {
			l.Encoding = encoding.Nop
		}
		return err
	})
	flags.UintVar(&l.Skip, "skip", 0, "how many `lines` come before the table")
	flags.StringSliceVar(&l.Columns, "columns", nil, "the `names` or numbers of the columns to use, the key's first")
	flags.BoolVar(&l.Trim, "trim", false, "take the spaces off both ends of text fields")
	flags.BoolVar(&l.DecimalComma, "decimal-comma", false, "read 1,5 as one and a half")
	a.mapFlag(c, nameOfNewMap)
	a.forceFlag(c)
	return c
}

func typeFlags(c *cobra.Command, codecs *show.Codecs) {
	c.Flags().Func("key", "the keys' `type`, as info prints it", func(text string) (err error) {
		codecs.Key, err = schema.ParseKey(text)
		return err
	})
	c.Flags().Func("value", "the values' `type`, as info prints it", func(text string) (err error) {
		codecs.Value, err = schema.ParseValue(text)
		return err
	})
}

func parseDelimiter(text string) (rune, error) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case text == `\t` || text == "tab":
		return '\t', nil
	case size != len(text) || r == utf8.RuneError || r == '"' || r == '\r' || r == '\n':
		return 0, errors.New("give one character that is no quote or line ending, or the word tab")
	}
	return r, nil
}

const nameOfNewMap = "the new map's `name` (default \"" + store.DefaultName + "\")"

func (a *app) newMapName() (string, error) {
	switch {
	case a.mapName == nil:
		return store.DefaultName, nil
	case len(*a.mapName) > store.MaxName:
		return "", usagef("the map's name takes %d bytes, and the limit is %d", len(*a.mapName), store.MaxName)
	}
	return *a.mapName, nil
}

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
