package main

import (
	"crypto/sha256"
	"net/netip"

	"github.com/offheap-go/bbtree/bbtree"
)

// A rangeMap holds ranges that don't overlap, by their first address.
type rangeMap = bbtree.Map[netip.Addr, rangeEnd]

type rangeEnd struct {
	Last    netip.Addr
	Country string
}

// openRanges returns the store's ranges, after loading the tables unless the
// store already has just those.
func openRanges(store *bbtree.Store, paths []string) (ranges *rangeMap, warm bool, err error) {
	if ranges, err = bbtree.OpenMap[netip.Addr, rangeEnd](store, "ranges"); err != nil {
		return nil, false, err
	}
	loaded, err := bbtree.OpenMap[[sha256.Size]byte, struct{}](store, "digest of the tables")
	if err != nil {
		return nil, false, err
	}
	tables, digest, err := readTables(paths)
	if err != nil {
		return nil, false, err
	}
	if loaded.Contains(digest) || len(paths) == 0 && loaded.Len() > 0 {
		return ranges, true, nil
	}

	fresh := bbtree.New[netip.Addr, rangeEnd]()
	defer fresh.Close()
	for _, t := range tables {
		if err := t.addTo(fresh); err != nil {
			return nil, false, err
		}
	}

	// One batch swaps the ranges and their digest, so a crash leaves old or new.
	var swap bbtree.Batch
	for first := range ranges.Keys() {
		ranges.DeleteIn(&swap, first)
	}
	for first, rest := range fresh.All() {
		ranges.SetIn(&swap, first, rest)
	}
	for old := range loaded.Keys() {
		loaded.DeleteIn(&swap, old)
	}
	loaded.SetIn(&swap, digest, struct{}{})
	return ranges, false, store.Commit(&swap)
}
