package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/salvage"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
)

func (a *app) salvageCommand() *cobra.Command {
	var options salvage.Options
	var codecs show.Codecs
	c := command("salvage IN OUT", "Copy everything still readable from a damaged file",
		`It prints an account of what was lost. Entries that it finds under a lost branch
are unconfirmed: free space holds old leaves too, so some may have been deleted or
overwritten. --key and --value are for a file that has lost its maps' types.

It exits with 3 if IN is damaged, even though OUT has been written.`,
		func(args []string) error {
			if options.Meter = a.meter; codecs.Key != nil {
				options.Key, options.Value = codecs.Key.Name(), codecs.Value.Name()
			}
			return a.salvage(args[0], args[1], options)
		})
	c.Flags().BoolVar(&options.ConfirmedOnly, "confirmed-only", false, "leave out the unconfirmed entries")
	typeFlags(c, &codecs)
	c.MarkFlagsRequiredTogether("key", "value")
	a.mapFlag(c, onlyMap)
	a.forceFlag(c)
	a.jsonFlag(c)
	return c
}

func (a *app) salvage(in, out string, options salvage.Options) error {
	o, err := a.planOutput(out, in)
	if err != nil {
		return err
	}
	s, err := source.Salvage(in, options)
	if err != nil {
		return err
	}
	defer s.Close()
	report := salvageReport{Result: *s.Salvaged, LeftOut: options.ConfirmedOnly, path: out}
	if report.written, err = selectMaps(a, s.Maps, sourceName); err != nil {
		return err
	}
	report.Maps = slices.DeleteFunc(report.Maps, func(m *salvage.Map) bool { return a.mapName != nil && m.Name != *a.mapName })
	if s.Packed {
		report.Bytes, err = a.writePacked(o, s.Maps[0])
	} else {
		report.Bytes, err = a.writeStore(o, report.written)
	}
	if err != nil {
		return err
	}
	if err := a.print(report); err != nil || len(report.Damage) == 0 {
		return err
	}
	return damagedf("%s is damaged; %s has what could be read", in, out)
}

type salvageReport struct {
	salvage.Result
	LeftOut bool  `json:"unconfirmedLeftOut"`
	Bytes   int64 `json:"bytes"`

	path    string
	written []source.Map
}

func (r salvageReport) print(a *app) {
	for _, d := range r.Damage {
		if d.Map == nil && d.Slot == 0 {
			a.line("damage: %v", d)
		}
	}
	for _, m := range r.Maps {
		r.printMap(a, m)
	}
	if r.Replayed > 0 {
		a.line("replayed %s from the log", show.Some(r.Replayed, "change"))
	}
	for _, warning := range r.Warnings {
		a.line("warning: %s", warning)
	}
	a.wrote(r.path, r.Bytes, r.written...)
}

func (r salvageReport) printMap(a *app, m *salvage.Map) {
	if m.Listed != nil {
		a.line("map %q: recovered %s of %s", m.Name, show.Count(m.Recovered), show.Some(*m.Listed, "entry"))
	} else if len(m.Losses) > 0 {
		a.line("map %q: recovered %s", m.Name, show.Some(m.Recovered, "entry"))
	} else {
		a.line("map %q: created in the log", m.Name)
	}
	var unconfirmed int64
	for _, loss := range m.Losses {
		text := loss.What
		if loss.Slot != 0 {
			text = fmt.Sprintf("slot %d: %s", loss.Slot, text)
		}
		switch {
		case loss.Key != nil:
			text += fmt.Sprintf("; lost the key %v", loss.Key)
		case loss.Keys == nil:
		case loss.Found == 0:
			text += fmt.Sprintf("; lost %v", loss.Keys)
		case loss.Unconfirmed:
			unconfirmed += loss.Found
			text += fmt.Sprintf("; found %s for %v", show.Some(loss.Found, "UNCONFIRMED entry"), loss.Keys)
		default:
			text += fmt.Sprintf("; found %s for %v", show.Some(loss.Found, "entry"), loss.Keys)
		}
		a.line("  %s", text)
	}
	switch {
	case unconfirmed > 0 && r.LeftOut:
		a.line("  left out: %s", show.Some(unconfirmed, "unconfirmed entry"))
	case unconfirmed > 0:
		a.line("  of %s, some may have been deleted or overwritten; --confirmed-only leaves them out", show.Some(unconfirmed, "unconfirmed entry"))
	}
}
