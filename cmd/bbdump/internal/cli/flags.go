package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/internal/store"
)

// command returns a command whose usage line names each of its arguments.
func command(use, short, long string, run func(args []string) error) *cobra.Command {
	names := strings.Fields(use)[1:]
	return &cobra.Command{
		Use:   use,
		Short: short,
		Long:  strings.TrimSpace(short + ".\n\n" + long),
		Args: func(c *cobra.Command, args []string) error {
			if len(args) != len(names) {
				return fmt.Errorf("%s takes %s, and got %s", c.Name(), strings.Join(names, " and "), show.Some(int64(len(args)), "argument"))
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return run(args) },
	}
}

// optionalFlag adds a flag that may be given as empty, and leaves *value nil
// unless it is given.
func optionalFlag(c *cobra.Command, value **string, name, usage string) {
	c.Flags().Func(name, usage, func(text string) error {
		*value = &text
		return nil
	})
}

// A choice is the value of a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return strings.Join(c.words, "|") }

func (c choice[T]) Set(text string) error {
	if *c.value = T(text); !slices.Contains(c.words, text) {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	return nil
}

func choiceFlag[T ~string](c *cobra.Command, value *T, name, usage string, choices ...T) {
	flag := choice[T]{value: value}
	for _, word := range choices {
		flag.words = append(flag.words, string(word))
	}
	c.Flags().Var(flag, name, usage)
	cobra.CheckErr(c.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(flag.words, cobra.ShellCompDirectiveNoFileComp)))
}

func (a *app) mapFlag(c *cobra.Command, usage string) { optionalFlag(c, &a.mapName, "map", usage) }

const (
	whichMap = "the map's `name`, if the store has several"
	onlyMap  = "only the map of this `name`"
)

func (a *app) jsonFlag(c *cobra.Command) { c.Flags().BoolVar(&a.json, "json", false, "write JSON") }

func (a *app) forceFlag(c *cobra.Command) {
	c.Flags().BoolVarP(&a.force, "force", "f", false, "replace the output if it exists")
}

// selectMaps returns the map that --map names, or else all.
func selectMaps[M any](a *app, maps []M, name func(M) string) ([]M, error) {
	if a.mapName == nil {
		return maps, nil
	}
	for i, m := range maps {
		if name(m) == *a.mapName {
			return maps[i : i+1], nil
		}
	}
	return nil, usagef("there is no map %q; the file has %s", *a.mapName, mapNames(maps, name))
}

// selectMap returns the map that --map names, or else the only one.
func selectMap[M any](a *app, maps []M, name func(M) string) (m M, err error) {
	switch maps, err = selectMaps(a, maps, name); {
	case err != nil:
		return m, err
	case len(maps) == 0:
		return m, exitError{exitNotFound, errors.New("the file has no maps")}
	case len(maps) > 1:
		return m, usagef("choose a map with --map; the file has %s", mapNames(maps, name))
	}
	return maps[0], nil
}

func mapNames[M any](maps []M, name func(M) string) string {
	const most = 20
	var names []string
	for _, m := range maps[:min(len(maps), most)] {
		names = append(names, fmt.Sprintf("%q", name(m)))
	}
	if len(maps) > most {
		names = append(names, fmt.Sprintf("and %d more", len(maps)-most))
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

func listingName(l store.Listing) string { return l.Name }

func sourceName(m source.Map) string { return m.Name }
