package tree

import (
	"cmp"
	"slices"

	"github.com/offheap-go/bbtree/internal/wal"
)

// ID returns the number of the tree's map within its store.
func (t *Tree) ID() wal.MapID { return t.id }

// Log returns the tree's log, which all the trees of one store share, or nil.
func (t *Tree) Log() *wal.Log { return t.log }

// Commit applies the records of a batch, all or none, to the trees that they
// name, which share a log or are one tree. It sorts trees.
func Commit(trees []*Tree, records []byte) error {
	// Whoever pauses several trees does so in this order.
	slices.SortFunc(trees, func(a, b *Tree) int { return cmp.Compare(a.id, b.id) })
	return trees[0].await(trees[0].logged(records, func(ticket wal.Ticket) (end wal.Position, err error) {
		for _, t := range trees {
			t.Pause()
		}
		forks, err := applyToForks(trees, records)
		if log := trees[0].log; err == nil && log != nil {
			end, err = log.Append(wal.Batch, 0, nil, records, ticket)
		}
		for _, f := range forks {
			if err == nil {
				f.Publish()
			} else {
				f.Discard()
			}
		}
		for _, t := range trees {
			t.Resume()
		}
		return end, err
	}))
}

func applyToForks(trees []*Tree, records []byte) (forks []*Tree, err error) {
	for _, t := range trees {
		f, err := t.Fork()
		if err != nil {
			return forks, err
		}
		forks = append(forks, f)
	}
	for record, err := range wal.BatchRecords(records) {
		if err == nil {
			i, _ := slices.BinarySearchFunc(forks, record.Map, func(f *Tree, id wal.MapID) int { return cmp.Compare(f.id, id) })
			_, err = forks[i].Apply(&Change{Key: record.Key, Value: record.Value, Remove: record.Kind == wal.Delete})
		}
		if err != nil {
			return forks, err
		}
	}
	return forks, nil
}
