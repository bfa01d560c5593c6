package salvage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/wal"
	"github.com/offheap-go/bbtree/page"
)

// listings returns the file's maps. If the catalog is lost, they are those that
// own a leaf or are in the newest catalog that can be found.
func (r *rescue) listings() (listings []store.Listing, err error) {
	if !r.CatalogLost {
		return r.Listings, nil
	}
	byID, names := make(map[wal.MapID]store.Listing), make(map[string]bool)
	for _, l := range r.newestCatalog() {
		byID[l.ID], names[l.Name] = l, true
	}
	if len(byID) > 0 {
		r.warn("the catalog is lost; names and types come from one found among the slots, which may be out of date")
	}
	for _, id := range slices.Sorted(maps.Keys(r.unlinkedNodes())) {
		leaf := r.youngestLeaf(id)
		if l, listed := byID[id]; leaf == nil || listed && l.Layout == leaf.Layout() {
			continue
		}
		l := store.Listing{Name: fmt.Sprintf("map-%d", id), ID: id}
		for names[l.Name] {
			l.Name += "'"
		}
		if l.Type, err = r.typeOf(l.Name, leaf.Layout()); err != nil {
			return nil, err
		}
		byID[id] = l
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		listings = append(listings, byID[id])
	}
	return listings, nil
}

// typeOf returns the type to give a map of which only leaves are left.
func (r *rescue) typeOf(name string, layout page.Layout) (store.Type, error) {
	t := store.Type{Key: cmp.Or(r.Key, show.Unknown), Value: cmp.Or(r.Value, show.Unknown), Layout: layout}
	if r.Key == "" {
		r.warn("the name and types of map %q are lost, so its entries read as hex; salvage takes them as --key and --value", name)
		return t, nil
	}
	codecs := show.CodecsNamed(t.Key, t.Value)
	if given := page.LayoutFor(codecs.Key.Width(), codecs.Value.Width()); given != layout {
		if len(r.unlinkedNodes()) > 1 {
			r.warn("the name and types of map %q are lost, and those given do not fit it, so its entries read as hex", name)
			return store.Type{Key: show.Unknown, Value: show.Unknown, Layout: layout}, nil
		}
		return t, fmt.Errorf("%w: the file's leaves are %v, and those of the given types would be %v", fault.ErrType, layout, given)
	}
	r.warn("the name and types of map %q are lost; it has been given the types that you named", name)
	return t, nil
}

func (r *rescue) youngestLeaf(id wal.MapID) (leaf *page.Node) {
	for _, slot := range r.unlinkedNodes()[id] {
		if n := r.Node(slot); id != 0 && n.Level == 0 && (leaf == nil || n.Birth > leaf.Birth) {
			leaf = n
		}
	}
	return leaf
}

// newestCatalog reads the youngest chain that belongs to no map and starts as a
// catalog does. Only a commit record has a chain's length, so this reads to the
// end of its last slot and takes the listings that parse.
func (r *rescue) newestCatalog() (listings []store.Listing) {
	isCatalog := func(slot arena.Slot) bool {
		n := r.Node(slot)
		return n.Kind == page.Overflow && n.Owner == 0 && r.Sealed(slot) && !r.used[slot]
	}
	var pieces []arena.Slot
	follows := make(map[arena.Slot]bool)
	for slot := range r.Slots() {
		if isCatalog(slot) {
			pieces, follows[r.Node(slot).Next()] = append(pieces, slot), true
		}
	}
	slices.SortStableFunc(pieces, func(a, b arena.Slot) int { return cmp.Compare(r.Node(b).Birth, r.Node(a).Birth) })
	for _, head := range pieces {
		var b []byte
		for slot := head; !follows[head] && isCatalog(slot); slot = r.Node(slot).Next() {
			b = append(b, r.Node(slot).Bytes()[page.HeaderSize:]...)
			r.use(slot)
		}
		if listings, _ = store.ParseCatalog(b, math.MaxUint32); len(listings) > 0 {
			return listings
		}
	}
	return nil
}
