package cli

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/page"
)

func (a *app) pageCommand() *cobra.Command {
	c := command("page FILE N", "Show slot N as annotated hex", "", func(args []string) error {
		number, err := strconv.ParseUint(args[1], 10, 32)
		if err != nil {
			return usagef("N: %q is not a slot's number", args[1])
		}
		return a.inspect(args[0], func(f *survey.File) error {
			if int64(number)*page.Size >= f.Size {
				return exitError{exitNotFound, fmt.Errorf("there is no slot %d: the file has %s", number, show.Some(int64(f.Slots()), "slot"))}
			}
			report, err := a.describeSlot(f, arena.Slot(number))
			if err != nil {
				return err
			}
			if err := a.print(report); err != nil {
				return err
			}
			return verdict(args[0], len(f.Damage))
		}, nil)
	})
	a.jsonFlag(c)
	return c
}

type pageReport struct {
	Slot    arena.Slot `json:"slot"`
	Use     string     `json:"use"`
	Map     *string    `json:"map,omitempty"`
	Sealed  bool       `json:"checksumHolds"`
	Damage  []string   `json:"damage,omitempty"`
	Regions []region   `json:"regions"`
}

type region struct {
	Offset int    `json:"offset"`
	Hex    string `json:"hex"`
	Name   string `json:"name"`
	Note   string `json:"note,omitempty"`

	bytes []byte
	part  page.Part
}

func (a *app) describeSlot(f *survey.File, slot arena.Slot) (pageReport, error) {
	n, err := f.ReadSlot(slot)
	if err != nil {
		return pageReport{}, err
	}
	r := pageReport{Slot: slot, Use: "incomplete", Sealed: n.Sealed(slot)}
	if cells := f.Survey(survey.Options{Meter: a.meter}).Cells; slot < f.Slots() {
		r.Use = cells[slot].Use.String()
	}
	if slot < store.HeaderSlots {
		r.describeHeader(f, n)
		return r, nil
	}
	for _, d := range f.Damage {
		if d.Slot == slot {
			r.Damage = append(r.Damage, d.Cause)
		}
	}
	codecs := show.CodecsNamed(show.Unknown, show.Unknown)
	if i := slices.IndexFunc(f.Listings, func(l store.Listing) bool { return l.ID == n.Owner }); i >= 0 {
		r.Map, codecs = &f.Listings[i].Name, show.CodecsNamed(f.Listings[i].Key, f.Listings[i].Value)
	}
	for _, part := range n.Describe() {
		name, note, b := string(part.Part), part.Note, n.Bytes()[part.From:part.To]
		if part.Entry >= 0 {
			name += fmt.Sprint(" ", part.Entry)
		}
		isKey := part.Part == page.KeyPart || part.Part == page.SummaryPart
		switch {
		case note != "":
		case isKey && n.Level > 0 && part.Entry == 0:
			note = "below every key"
		case isKey && n.Level > 0:
			note = show.Clip(show.Key{Bytes: n.Key(f.Checkpoint.Table(), part.Entry, nil), Of: codecs.Key}.String())
		case isKey:
			note = show.Brief(codecs.Key, n.Key(f.Checkpoint.Table(), part.Entry, nil))
		case part.Part == page.ValuePart:
			note = show.Brief(codecs.Value, b)
		case part.Part == page.PrefixPart || part.Part == page.TailPart:
			note = show.Clip(strconv.Quote(string(b)))
		}
		r.add(part.From, b, part.Part, name, note)
	}
	return r, nil
}

func (r *pageReport) add(offset int, b []byte, part page.Part, name, note string) {
	r.Regions = append(r.Regions, region{offset, hex.EncodeToString(b), name, note, b, part})
}

func (r *pageReport) describeHeader(f *survey.File, n *page.Node) {
	r.Sealed = true // unless it has a record that says otherwise
	for _, m := range f.Header.Mirrors {
		if m.Offset == int64(r.Slot)*page.Size {
			if r.Sealed = m.Err == nil; !r.Sealed {
				r.Damage = append(r.Damage, survey.Cause(m.Err))
			}
			r.add(0, n.Bytes()[:], page.DataPart, "commit record", commitInfoOf(m).String())
			return
		}
	}
	r.add(0, n.Bytes()[:], page.UnusedPart, string(page.UnusedPart), "")
}

func (r pageReport) print(a *app) {
	title := fmt.Sprintf("slot %d, at byte %d: %s", r.Slot, int64(r.Slot)*page.Size, r.Use)
	if r.Map != nil {
		title += fmt.Sprintf(", of map %q", *r.Map)
	}
	if !r.Sealed {
		title += "; its checksum does not hold"
	}
	a.line("%s", title)
	for _, cause := range r.Damage {
		a.line("damage: %s", cause)
	}
	for _, region := range r.Regions {
		region.print(a)
	}
}

func (r region) print(a *app) {
	const perLine = 16
	label := r.Name
	if r.Note != "" {
		label += ": " + r.Note
	}
	for at := 0; at < len(r.bytes); at, label = at+perLine, "" {
		rest := r.bytes[at:]
		if len(rest) > perLine && bytes.Count(rest, []byte{0}) == len(rest) {
			a.line("%03x  %-*s  %s", r.Offset+at, 3*perLine-1, fmt.Sprintf("(%d zero bytes)", len(rest)), label)
			return
		}
		line := rest[:min(len(rest), perLine)]
		if r.part == page.DataPart || r.part == page.UnusedPart {
			label = fmt.Sprintf("|%s|  %s", printableASCII(line), label)
		}
		a.line("%03x  %-*s  %s", r.Offset+at, 3*perLine-1, fmt.Sprintf("% x", line), label)
	}
}

func printableASCII(b []byte) string {
	var text strings.Builder
	for _, c := range b {
		if c < ' ' || c > '~' {
			c = '.'
		}
		text.WriteByte(c)
	}
	return text.String()
}
