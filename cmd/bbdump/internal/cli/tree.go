package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/store"
)

func (a *app) treeCommand() *cobra.Command {
	var depth uint8
	format := "text"
	c := command("tree FILE", "Draw a map's tree", "", func(args []string) error {
		return a.inspect(args[0], func(f *survey.File) error {
			if depth == 0 {
				return usagef("--depth counts levels from 1, the root")
			}
			l, err := a.listing(args[0], f)
			if err != nil {
				return err
			}
			a.meter.Begin("reading slots", 0)
			report := treeReport{Map: l.Name, Root: shape(f, l, int(depth)), dot: format == "dot"}
			return errors.Join(a.print(report), verdict(args[0], len(f.Damage)))
		}, nil)
	})
	c.Example = "  bbdump tree index.bbt --format dot | dot -Tsvg > tree.svg"
	c.Flags().Uint8Var(&depth, "depth", 2, "how many `levels` to show")
	choiceFlag(c, &format, "format", "how to draw it", "text", "dot")
	a.mapFlag(c, whichMap)
	a.jsonFlag(c)
	c.MarkFlagsMutuallyExclusive("format", "json")
	return c
}

type treeReport struct {
	Map  string    `json:"map"`
	Root *treeNode `json:"root"`

	dot bool
}

type treeNode struct {
	Slot     uint32      `json:"slot"`
	Damage   string      `json:"damage,omitempty"`
	Level    int         `json:"level"`
	Count    int         `json:"count"`
	Fill     float64     `json:"fill"`
	Keys     show.Range  `json:"keys"`
	Entries  int64       `json:"entries"`                // in all the sound leaves from it down
	Problems int64       `json:"problemsBelow,omitzero"` // under it
	Children []*treeNode `json:"children,omitempty"`
}

// shape returns the top levels of a map's tree, or nil if it has no root.
func shape(f *survey.File, l store.Listing, depth int) (root *treeNode) {
	keys := show.CodecsNamed(l.Key, l.Value).Key
	var path []*treeNode
	f.Walk(l, func(v survey.Visit) {
		path = path[:min(len(path), v.Depth)]
		if v.Node == nil {
			for _, above := range path {
				above.Problems++
			}
		}
		if v.Depth < depth {
			node := &treeNode{Slot: uint32(v.Slot), Damage: v.Damage.Cause, Keys: show.RangeOf(keys, v.Lo, v.Hi)}
			if v.Node != nil {
				node.Level, node.Count, node.Fill = int(v.Node.Level), v.Node.Count(), v.Node.Fill()
			}
			if v.Depth == 0 {
				root = node
			} else {
				path[v.Depth-1].Children = append(path[v.Depth-1].Children, node)
			}
			path = append(path, node)
		}
		if v.Node != nil && v.Node.Level == 0 {
			for _, above := range path {
				above.Entries += int64(v.Node.Count())
			}
		}
	})
	return root
}

func (n *treeNode) summary() string {
	if n.Damage != "" {
		return "DAMAGED: " + n.Damage
	}
	text := fmt.Sprintf("%s, %s, %.0f%% full", nodeKind(n.Level), nodeCount(n.Level, n.Count), 100*n.Fill)
	if n.Level > 0 {
		text += ", " + show.Some(n.Entries, "entry")
	}
	if n.Problems > 0 {
		text += ", " + show.Some(n.Problems, "problem")
	}
	return text
}

func (r treeReport) print(a *app) {
	switch {
	case r.dot:
		a.line("digraph {")
		a.line(`  rankdir=LR; label=%s; labelloc=t; node [shape=box, fontname="monospace", fontsize=10];`, dotLabel(r.Map))
		if r.Root != nil {
			r.Root.printDot(a, "n")
		}
		a.line("}")
	case r.Root == nil:
		a.line("map %q has no slots", r.Map)
	default:
		r.Root.printText(a, "", "")
	}
}

func (n *treeNode) printText(a *app, lead, indent string) {
	a.line("%sslot %d: %s; %v", lead, n.Slot, n.summary(), n.Keys)
	for i, child := range n.Children {
		if i < len(n.Children)-1 {
			child.printText(a, indent+"├─ ", indent+"│  ")
		} else {
			child.printText(a, indent+"└─ ", indent+"   ")
		}
	}
}

// printDot names nodes by their paths, since damage may link a slot twice.
func (n *treeNode) printDot(a *app, id string) {
	colour := ""
	if n.Damage != "" || n.Problems > 0 {
		colour = ", color=red"
	}
	a.line("  %s [label=%s%s];", id, dotLabel(fmt.Sprint("slot ", n.Slot), n.summary(), n.Keys.String()), colour)
	for i, child := range n.Children {
		childID := fmt.Sprintf("%s_%d", id, i)
		a.line("  %s -> %s;", id, childID)
		child.printDot(a, childID)
	}
}

// Graphviz expands both backslash escapes and HTML entities in a label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotLabel(lines ...string) string {
	for i, line := range lines {
		lines[i] = dotEscapes.Replace(show.Safe(line))
	}
	return `"` + strings.Join(lines, `\n`) + `"`
}
