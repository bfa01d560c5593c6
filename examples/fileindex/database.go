package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/bbtree"
)

// A database keeps an index in a file, beside a record of where it came from.
type database struct {
	store   *bbtree.Store
	entries *index
	origins *bbtree.Map[struct{}, origin] // one entry, or none while the index is incomplete
}

func openDatabase(path string) (*database, error) {
	store, err := bbtree.OpenStore(path)
	if err != nil {
		return nil, err
	}
	db := &database{store: store}
	if names := store.Names(); len(names) > 0 && !slices.Contains(names, "fileindex") {
		err = fmt.Errorf("%s belongs to another program: its maps are %q", path, names)
	}
	if err == nil {
		db.origins, err = bbtree.OpenMap[struct{}, origin](store, "fileindex")
	}
	if err == nil {
		db.entries, err = bbtree.OpenMap[string, uint64](store, "entries")
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return db, nil
}

func (db *database) origin() (made origin, complete bool) { return db.origins.Get(struct{}{}) }

// rebuild replaces the index. A crash keeps a prefix of the writes, so with the
// origin removed first and written last, half an index never passes for a whole.
func (db *database) rebuild(src source) (origin, error) {
	if err := db.origins.Clear(); err != nil {
		return origin{}, err
	}
	if err := db.entries.Clear(); err != nil {
		return origin{}, err
	}
	made, err := src.fill(db.entries)
	if err != nil {
		return origin{}, err
	}
	return made, db.origins.Set(struct{}{}, made)
}
