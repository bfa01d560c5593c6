package cli

import (
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/report"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
)

func (a *app) reportCommand() *cobra.Command {
	var out string
	c := command("report FILE", "Write one self-contained HTML page about a store",
		"The page maps the slots by kind and fill, measures each level, and marks damage.",
		func(args []string) error {
			o, err := a.planOutput(out, args[0])
			if err != nil {
				return err
			}
			return a.inspect(args[0], func(f *survey.File) (err error) {
				s := f.Survey(survey.Options{Decode: true, Meter: a.meter})
				if s.Maps, err = selectMaps(a, s.Maps, surveyedName); err != nil && !f.CatalogLost {
					return err
				}
				size, err := o.write(func(w io.Writer) error { return report.Write(w, filepath.Base(args[0]), f, s) })
				if err != nil {
					return err
				}
				a.line("wrote %s: %s", out, show.Size(size))
				return verdict(args[0], len(f.Damage))
			}, nil)
		})
	c.Flags().StringVarP(&out, "output", "o", "", "the `file` to write")
	cobra.CheckErr(errors.Join(c.MarkFlagRequired("output"), c.MarkFlagFilename("output", "html")))
	a.mapFlag(c, "measure only the map of this `name`")
	a.forceFlag(c)
	return c
}
