package cli

import (
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/rows"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/store"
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
