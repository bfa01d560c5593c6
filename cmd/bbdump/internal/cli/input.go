package cli

import (
	"errors"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/source"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/internal/packfile"
	"github.com/offheap-go/bbtree/internal/store"
)

// inspect opens a file without verifying it, and calls the function for its
// kind. A command that cannot show packed files passes nil for them.
func (a *app) inspect(path string, onStore func(*survey.File) error, onPacked func(*packfile.File) error) error {
	packed, err := source.IsPacked(path)
	switch {
	case err != nil:
		return err
	case !packed:
		f, err := survey.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return onStore(f)
	case onPacked == nil:
		return usagef("%s is a packed file, which has no slots; info, stats, check, get and scan can show it", path)
	}
	if _, err := selectMaps(a, []store.Listing{{Name: store.DefaultName}}, listingName); err != nil {
		return err
	}
	f, err := packfile.Open(path, true)
	if err != nil {
		return err
	}
	defer f.Close()
	return onPacked(f)
}

// listing returns the map whose slots a command is to show.
func (a *app) listing(path string, f *survey.File) (store.Listing, error) {
	if f.CatalogLost {
		return store.Listing{}, damagedf("%s has lost its list of maps; salvage can still find their entries", path)
	}
	l, err := selectMap(a, f.CurrentListings(), listingName)
	if err == nil {
		a.notePending(f)
	}
	return l, err
}

// notePending says that the slots are not the whole story of a crashed file.
func (a *app) notePending(f *survey.File) {
	if f.Log != nil && f.Log.Records > 0 {
		a.warn("this is the last checkpoint, without the %s in the log", show.Some(f.Log.Records, "change"))
	}
}

// verdict is the last word of a command that has shown what it could.
func verdict(path string, problems int) error {
	if problems == 0 {
		return nil
	}
	return damagedf("%s is damaged; check lists the damage, and salvage copies what is left", path)
}

// readMap calls read with the chosen map, or with what is left of it.
func (a *app) readMap(path string, read func(source.Map) error) error {
	s, err := source.OpenAnyway(path, a.meter)
	if err != nil {
		return err
	}
	defer s.Close()
	m, err := selectMap(a, s.Maps, sourceName)
	if err == nil {
		err = read(m)
	}
	if s.Salvaged == nil || closedPipe(err) {
		return err
	}
	if exit, ok := errors.AsType[exitError](err); ok && exit.code == exitNotFound {
		a.warn("of what can be read, %v", err)
	} else if err != nil {
		a.warn("%s", show.Problem(err))
	}
	for _, warning := range s.Salvaged.Warnings {
		a.warn("%s", warning)
	}
	return damagedf("%s is damaged, so entries may be missing; check lists the damage, and salvage may find more", path)
}
