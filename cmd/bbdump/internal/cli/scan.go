package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/rows"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/internal/schema/syntax"
)

type scanner struct {
	*app
	keys             keyParser
	from, to, prefix *string
	reverse          bool
	limit            uint64
	format           rows.Format
}

func (a *app) scanCommand() *cobra.Command {
	s := &scanner{app: a, format: rows.Text}
	c := command("scan FILE", "Print entries in key order", keyHelp+" A bound may give a struct's first fields only.",
		func(args []string) error { return a.readMap(args[0], s.scan) })
	c.Example = `  bbdump scan index.bbt --prefix usr/bin/ --limit 20
  bbdump scan visits.bbt --from alice --to alice --format csv`
	optionalFlag(c, &s.from, "from", "the first `key`")
	optionalFlag(c, &s.to, "to", "the last `key`, which is included")
	optionalFlag(c, &s.prefix, "prefix", "only the keys that start with this `text`")
	c.Flags().BoolVarP(&s.reverse, "reverse", "r", false, "start at the end")
	c.Flags().Uint64VarP(&s.limit, "limit", "n", math.MaxUint64, "stop after this `number` of entries")
	c.Flags().Lookup("limit").DefValue = "0" // which help leaves out
	choiceFlag(c, &s.format, "format", "how to write entries", rows.Text, rows.JSONL, rows.CSV)
	s.keys.addFlag(c)
	a.mapFlag(c, whichMap)
	return c
}

func (s *scanner) scan(m source.Map) error {
	codecs := show.CodecsNamed(m.Key, m.Value)
	lo, hi, err := s.bounds(codecs.Key)
	if err != nil {
		return err
	}
	if s.toFile { // else the output shows its own progress, and may share the terminal
		s.meter.Begin("scanning", 0)
	}
	w := rows.NewWriter(s.out, s.format, codecs)
	w.Terminal = s.terminal
	var undecodable int64
	for key, value := range m.Between(lo, hi, s.reverse) {
		if s.limit == 0 {
			break
		}
		s.limit--
		s.meter.Add(1)
		if err := w.Write(key, value); errors.Is(err, fault.ErrDecode) {
			undecodable++
			s.warn("the entry with the key %x: %s", key, show.Problem(err))
		} else if err != nil {
			return err
		}
	}
	if err := w.Flush(); err != nil || undecodable == 0 {
		return err
	}
	return damagedf("left out %s that could not be decoded", show.Some(undecodable, "entry"))
}

// bounds returns the range that all the flags leave.
func (s *scanner) bounds(keys *schema.Schema) (lo, hi entry.Gap, err error) {
	lo, hi = entry.Gap{Side: entry.Start}, entry.Gap{Side: entry.End}
	kind := syntax.Bytes
	if keys.Type() != nil && !s.keys.hex {
		kind = keys.Type().Kind
	}
	if s.from != nil {
		lo.Side = entry.Before
		if lo.Key, err = s.keys.leading(keys, "--from", *s.from, false); err != nil {
			return lo, hi, err
		}
	}
	if s.to != nil {
		hi.Side = entry.After
		if hi.Key, err = s.keys.leading(keys, "--to", *s.to, false); err != nil {
			return lo, hi, err
		} else if kind == syntax.Struct {
			hi = gapAbove(hi.Key)
		}
	}
	if s.prefix == nil {
		return lo, hi, nil
	}
	if !kind.Text() && kind != syntax.Struct {
		return lo, hi, usagef("--prefix needs string or struct keys, and these are %v; use --from and --to, or --hex", keys)
	}
	prefix, err := s.keys.leading(keys, "--prefix", *s.prefix, true)
	if start := (entry.Gap{Key: prefix, Side: entry.Before}); start.Compare(lo) > 0 {
		lo = start
	}
	if end := gapAbove(prefix); end.Compare(hi) < 0 {
		hi = end
	}
	return lo, hi, err
}
