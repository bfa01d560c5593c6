package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/store"
)

func (a *app) infoCommand() *cobra.Command {
	c := command("info FILE", "Show a file's format, state and maps", "It reads no tree, so it is quick; check reads everything.",
		func(args []string) error {
			return a.inspect(args[0],
				func(f *survey.File) error { return a.storeInfo(args[0], f) },
				func(f *packfile.File) error { return a.print(packedInfo(f)) })
		})
	a.mapFlag(c, onlyMap)
	a.jsonFlag(c)
	return c
}

type info struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	Bytes   int64           `json:"bytes"`
	State   string          `json:"state,omitempty"`
	Commits []commitInfo    `json:"commits,omitempty"`
	Log     *survey.Log     `json:"log,omitempty"`
	Maps    []mapInfo       `json:"maps"`
	Damage  []survey.Damage `json:"damage,omitempty"`
}

type commitInfo struct {
	Offset     int64  `json:"offset"`
	Valid      bool   `json:"valid"`
	Sequence   uint64 `json:"sequence"`
	Generation uint64 `json:"generation"`
	Slots      uint32 `json:"slots"`
	Clean      bool   `json:"clean"`
}

func commitInfoOf(m store.Mirror) commitInfo {
	return commitInfo{m.Offset, m.Err == nil, m.Sequence, m.Generation, uint32(m.Slots), m.Err == nil && m.Clean()}
}

func (c commitInfo) String() string {
	if !c.Valid {
		return "damaged"
	}
	return fmt.Sprintf("sequence %d, generation %d, %s", c.Sequence, c.Generation, show.Some(int64(c.Slots), "slot"))
}

type mapInfo struct {
	Name    string `json:"name"`
	Key     string `json:"key"`
	Value   string `json:"value"`
	Entries int64  `json:"entries"`
	Layout  string `json:"layout,omitempty"`
	Root    uint32 `json:"root,omitempty"`
}

func (a *app) storeInfo(path string, f *survey.File) error {
	listings, err := selectMaps(a, f.CurrentListings(), listingName)
	if err != nil && !f.CatalogLost {
		return err
	}
	report := info{Format: "store", Version: int(cmp.Or(f.Checkpoint.Version, store.FormatVersion)), Bytes: f.Size, State: f.State(), Log: f.Log, Maps: []mapInfo{}, Damage: f.Damage}
	for _, m := range f.Header.Mirrors {
		if !f.Header.Blank {
			report.Commits = append(report.Commits, commitInfoOf(m))
		}
	}
	for _, l := range listings {
		codecs := show.CodecsNamed(l.Key, l.Value)
		report.Maps = append(report.Maps, mapInfo{l.Name, codecs.Key.String(), codecs.Value.String(), l.Entries, l.Layout.String(), uint32(l.Root)})
	}
	if err := a.print(report); err != nil {
		return err
	}
	return verdict(path, len(f.Damage))
}

func packedInfo(f *packfile.File) info {
	codecs := show.CodecsNamed(f.Types().KeyCodec, f.Types().ValueCodec)
	return info{Format: "packed", Version: packfile.Version, Bytes: f.Size(), Maps: []mapInfo{
		{Name: store.DefaultName, Key: codecs.Key.String(), Value: codecs.Value.String(), Entries: int64(f.Len())},
	}}
}

func (r info) print(a *app) {
	facts := [][]string{
		{"format", fmt.Sprintf("%s, version %d", r.Format, r.Version)},
		{"size", fmt.Sprintf("%s (%s)", show.Size(r.Bytes), show.Some(r.Bytes, "byte"))},
	}
	if r.State != "" {
		facts = append(facts, []string{"state", r.State})
	}
	for _, c := range r.Commits {
		facts = append(facts, []string{fmt.Sprintf("commit at %d", c.Offset), c.String()})
	}
	counted := ""
	if r.Log != nil {
		facts, counted = append(facts, []string{"log", r.Log.String()}), " at the last checkpoint"
	}
	for _, d := range r.Damage {
		facts = append(facts, []string{"damage", d.String()})
	}
	a.table("", "ll", facts)
	for _, m := range r.Maps {
		a.line("")
		a.line("map %q", m.Name)
		facts := [][]string{{"key", m.Key}, {"value", m.Value}, {"entries", show.Count(m.Entries) + counted}}
		if m.Layout != "" {
			facts = append(facts, []string{"layout", m.Layout})
		}
		if m.Root != 0 {
			facts = append(facts, []string{"root", fmt.Sprint("slot ", m.Root)})
		}
		a.table("  ", "ll", facts)
	}
}
