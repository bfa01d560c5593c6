package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/internal/fault"
)

func (a *app) compactCommand() *cobra.Command {
	c := command("compact IN OUT", "Copy a store into full nodes, with no free space",
		"The copy of a crashed store includes the changes in its log.",
		func(args []string) error {
			return a.convert(args[0], args[1], false, func(o output, maps []source.Map) ([]source.Map, int64, error) {
				maps, err := selectMaps(a, maps, sourceName)
				if err != nil {
					return nil, 0, err
				}
				size, err := a.writeStore(o, maps)
				return maps, size, err
			})
		})
	a.mapFlag(c, onlyMap)
	a.forceFlag(c)
	return c
}

func (a *app) packCommand() *cobra.Command {
	c := command("pack IN OUT", "Copy a store's map into a packed file", "", func(args []string) error {
		return a.convert(args[0], args[1], false, func(o output, maps []source.Map) ([]source.Map, int64, error) {
			m, err := selectMap(a, maps, sourceName)
			if err != nil {
				return nil, 0, err
			}
			size, err := a.writePacked(o, m)
			return []source.Map{m}, size, err
		})
	})
	a.mapFlag(c, whichMap)
	a.forceFlag(c)
	return c
}

func (a *app) unpackCommand() *cobra.Command {
	c := command("unpack IN OUT", "Copy a packed file into a store", "", func(args []string) error {
		return a.convert(args[0], args[1], true, func(o output, maps []source.Map) (_ []source.Map, size int64, err error) {
			if maps[0].Name, err = a.newMapName(); err == nil {
				size, err = a.writeStore(o, maps)
			}
			return maps, size, err
		})
	})
	a.mapFlag(c, nameOfNewMap)
	a.forceFlag(c)
	return c
}

// convert verifies a file of the given kind, and has write copy maps from it.
func (a *app) convert(in, out string, packed bool, write func(output, []source.Map) (written []source.Map, size int64, err error)) error {
	o, err := a.planOutput(out, in)
	if err != nil {
		return err
	}
	s, err := source.Open(in, a.meter)
	if errors.Is(err, fault.ErrCorrupt) {
		return damagedf("%s\nnothing was written; salvage copies what is left of a damaged file", show.Problem(err))
	} else if err != nil {
		return err
	}
	defer s.Close()
	switch {
	case s.Packed && !packed:
		return usagef("%s is a packed file already; unpack makes a store of it", in)
	case packed && !s.Packed:
		return usagef("%s is a store, not a packed file", in)
	}
	written, size, err := write(o, s.Maps)
	if err == nil {
		a.wrote(out, size, written...)
	}
	return err
}
