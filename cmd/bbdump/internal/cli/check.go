package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/packfile"
)

func (a *app) checkCommand() *cobra.Command {
	c := command("check FILE", "Verify every checksum and invariant, and list all damage",
		"It also decodes every entry whose type the file describes, and replays the log\nof a crashed store in memory.",
		func(args []string) error {
			var report checkReport
			err := a.inspect(args[0],
				func(f *survey.File) error { return report.ofStore(a, args[0], f) },
				func(f *packfile.File) error { return report.ofPacked(a, args[0], f) })
			verdict := damagedf("%s is damaged; salvage copies what is left", args[0])
			if errors.Is(err, fault.ErrCorrupt) {
				verdict = damagedf("%s cannot be read", args[0])
				report.Damage = append(report.Damage, survey.Damage{Cause: survey.Cause(err)})
			} else if err != nil {
				return err
			}
			report.Sound, report.Damage = len(report.Damage) == 0, append([]survey.Damage{}, report.Damage...)
			if err := a.print(report); err != nil || report.Sound {
				return err
			}
			return verdict
		})
	a.jsonFlag(c)
	return c
}

type checkReport struct {
	Sound   bool            `json:"sound"`
	Maps    int64           `json:"maps"`
	Entries int64           `json:"entries"`       // found sound
	Listed  int64           `json:"listedEntries"` // that the file should have
	CutOff  int64           `json:"cutOffSlots"`
	Log     *survey.Log     `json:"log,omitempty"`
	Damage  []survey.Damage `json:"damage"`
}

func (r *checkReport) ofStore(a *app, path string, f *survey.File) error {
	s := f.Survey(survey.Options{Decode: true, Meter: a.meter})
	r.Maps, r.CutOff, r.Log, r.Damage = int64(len(s.Maps)), s.Slots[survey.CutOff], f.Log, f.Damage
	for _, m := range s.Maps {
		r.Entries, r.Listed = r.Entries+m.Entries, r.Listed+m.Listed
	}
	if f.Log == nil || len(r.Damage) > 0 {
		return nil
	}
	return r.ofEntries(a, path)
}

func (r *checkReport) ofPacked(a *app, path string, f *packfile.File) error {
	a.meter.Begin("reading blocks", 0)
	s, err := f.Survey()
	if err != nil {
		return err
	}
	if len(s.Damage) == 0 {
		return r.ofEntries(a, path)
	}
	// Only the sound leaves around a damaged block tell which keys it had.
	left, err := source.OpenAnyway(path, a.meter)
	if err != nil {
		return err
	}
	defer left.Close()
	r.Maps, r.Entries, r.Listed, r.Damage = 1, left.Maps[0].Len, int64(f.Len()), left.Salvaged.Damage
	losses := left.Salvaged.Maps[0].Losses
	oneEach := len(losses) == len(r.Damage) // else some blocks are neighbours, and share a loss
	for i, loss := range losses {
		if oneEach {
			r.Damage[i].Keys = loss.Keys
		} else {
			r.Damage = append(r.Damage, survey.Damage{Keys: loss.Keys, Cause: loss.What})
		}
	}
	return nil
}

// ofEntries opens the file as a program would, and decodes what that shows.
func (r *checkReport) ofEntries(a *app, path string) error {
	s, err := source.Open(path, a.meter)
	if err != nil {
		return err
	}
	defer s.Close()
	r.Maps, r.Entries = int64(len(s.Maps)), 0
	for _, m := range s.Maps {
		r.Entries += m.Len
		codecs := show.CodecsNamed(m.Key, m.Value)
		decoder := survey.NewDecoder(codecs, m.Layout)
		if !decoder.Needed() {
			continue
		}
		a.meter.Begin("decoding", m.Len)
		_ = a.metered(m)(func(key, value []byte) error {
			if err := decoder.Try(key, value); err != nil {
				r.Damage = append(r.Damage, survey.Damage{Map: &m.Name, Cause: "the entry " + show.Brief(codecs.Key, key) + ": " + survey.Cause(err)})
			}
			return nil
		})
	}
	r.Listed = r.Entries
	return nil
}

func (r checkReport) print(a *app) {
	for _, d := range r.Damage {
		a.line("%v", d)
	}
	switch {
	case r.Sound && r.Log != nil:
		a.line("ok: %s in %s; the file was not closed, and its log has %v", show.Some(r.Entries, "entry"), show.Some(r.Maps, "map"), r.Log)
	case r.Sound:
		a.line("ok: %s in %s", show.Some(r.Entries, "entry"), show.Some(r.Maps, "map"))
	case r.Maps == 0:
		a.line("%s", show.Some(int64(len(r.Damage)), "problem"))
	default:
		a.line("%s; %s of %s can be reached", show.Some(int64(len(r.Damage)), "problem"), show.Count(r.Entries), show.Some(r.Listed, "entry"))
	}
	if r.CutOff > 0 {
		a.line("cut off by the damage, or else free: %s", show.Some(r.CutOff, "intact slot"))
	}
}
