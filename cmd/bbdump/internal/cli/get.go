package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/schema"
	"github.com/offheap-go/bbtree/page"
)

type getter struct {
	*app
	keys       keyParser
	trace, raw bool
}

func (a *app) getCommand() *cobra.Command {
	g := &getter{app: a}
	c := command("get FILE KEY", "Print the value of a key", keyHelp, func(args []string) error {
		return a.readMap(args[0], func(m source.Map) error { return g.get(args[0], m, args[1]) })
	})
	c.Flags().BoolVar(&g.trace, "trace", false, "show the descent, node by node")
	c.Flags().BoolVar(&g.raw, "raw", false, "write the value's encoded bytes and nothing else")
	g.keys.addFlag(c)
	a.mapFlag(c, whichMap)
	a.jsonFlag(c)
	c.MarkFlagsMutuallyExclusive("raw", "json")
	c.MarkFlagsMutuallyExclusive("raw", "trace")
	return c
}

func (g *getter) get(path string, m source.Map, text string) error {
	codecs := show.CodecsNamed(m.Key, m.Value)
	key, err := g.keys.whole(codecs.Key, "KEY", text)
	if err != nil {
		return err
	}
	if m.Layout.Kind == page.Fixed && len(key) != int(m.Layout.KeyWidth) {
		return usagef("KEY: it takes %s, and this map's keys take %d", show.Some(int64(len(key)), "byte"), m.Layout.KeyWidth)
	}
	var report getReport
	if g.trace {
		if report.Trace, err = g.descend(path, m.Name, codecs.Key, key); err != nil {
			return err
		}
	}
	for _, value := range m.Between(entry.Gap{Key: key, Side: entry.Before}, entry.Gap{Key: key, Side: entry.After}, false) {
		if g.raw {
			return g.writeRaw(value)
		}
		if report.Value, err = codecs.Value.AppendJSON(nil, value); err != nil {
			return err
		}
		if report.fields, err = codecs.Value.Text(value); err != nil {
			return err
		}
		report.Found = true
	}
	switch {
	case g.json && !g.trace && report.Found:
		err = g.printJSON(report.Value)
	case g.trace || report.Found:
		err = g.print(report)
	}
	if err == nil && !report.Found {
		return exitError{exitNotFound, fmt.Errorf("no entry has the key %s", show.Brief(codecs.Key, key))}
	}
	return err
}

func (g *getter) writeRaw(value []byte) error {
	if g.terminal {
		g.line("%s", value)
		return nil
	}
	_, err := g.out.Write(value)
	return err
}

type getReport struct {
	Trace []step          `json:"trace"`
	Found bool            `json:"found"`
	Value json.RawMessage `json:"value,omitempty"`

	fields []string
}

type step struct {
	Slot    uint32 `json:"slot"`
	Damaged bool   `json:"damaged,omitempty"`
	Level   int    `json:"level"`
	Entries int    `json:"entries"`
	Index   int    `json:"index"`
	Outcome string `json:"outcome"`
}

func (g *getter) descend(path, name string, keys *schema.Schema, key []byte) (steps []step, err error) {
	g.mapName, steps = &name, []step{}
	err = g.inspect(path, func(f *survey.File) error {
		l, err := g.listing(path, f)
		if err != nil {
			return err
		}
		for _, s := range f.Trace(l, key) {
			if s.Node == nil {
				steps = append(steps, step{Slot: uint32(s.Slot), Damaged: true, Outcome: "the slot is damaged"})
				break
			}
			steps = append(steps, step{uint32(s.Slot), false, int(s.Node.Level), s.Node.Count(), s.Index, explain(f, s, keys)})
		}
		return nil
	}, nil)
	return steps, err
}

// explain says what a search made of one node.
func explain(f *survey.File, s survey.Step, keys *schema.Schema) string {
	n := s.Node
	keyAt := func(i int) *show.Key {
		if i < min(int(n.Level), 1) || i >= n.Count() {
			return nil
		}
		return &show.Key{Bytes: n.Key(f.Checkpoint.Table(), i, nil), Of: keys}
	}
	switch {
	case n.Level > 0:
		return fmt.Sprintf("edge %d, to slot %d, for %v", s.Index, n.Edge(s.Index).Child, show.Range{From: keyAt(s.Index), Below: keyAt(s.Index + 1)})
	case s.Found:
		if _, ref := n.Value(s.Index); ref.Head != 0 {
			return fmt.Sprintf("found as entry %d, its value in the chain at slot %d", s.Index, ref.Head)
		}
		return fmt.Sprintf("found as entry %d", s.Index)
	case s.Index < n.Count():
		return fmt.Sprintf("absent; entry %d is %v", s.Index, keyAt(s.Index))
	}
	return "absent; it is above every key here"
}

func (r getReport) print(a *app) {
	var steps [][]string
	for _, s := range r.Trace {
		row := []string{fmt.Sprint("slot ", s.Slot), "", "", s.Outcome}
		if !s.Damaged {
			row[1], row[2] = nodeKind(s.Level), nodeCount(s.Level, s.Entries)
		}
		steps = append(steps, row)
	}
	a.table("", "llrl", steps)
	if r.Found {
		fmt.Fprintln(a.out, strings.Join(r.fields, "\t")) // escaped already
	}
}

func nodeKind(level int) string {
	if level == 0 {
		return "leaf"
	}
	return fmt.Sprint("level ", level)
}

func nodeCount(level, count int) string {
	if level == 0 {
		return show.Some(int64(count), "entry")
	}
	return show.Some(int64(count), "edge")
}
