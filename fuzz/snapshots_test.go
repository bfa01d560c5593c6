package fuzz

import (
	"slices"

	"github.com/offheap-go/bbtree/bbtree"
)

const maxSnapshots = 4

// frozen is an open snapshot, and what it must go on showing.
type frozen[K any, V comparable] struct {
	snapshot *bbtree.Snapshot[K, V]
	want     *model[K, V]
}

func (r *run[K, V]) snapshotOperations() []operation {
	return []operation{
		{"Snapshot", 2, func() {
			if len(r.frozen) == maxSnapshots {
				r.closeSnapshot(r.intn(maxSnapshots))
			}
			r.frozen = append(r.frozen, frozen[K, V]{r.m.Snapshot(), r.want.clone()})
		}},
		{"close a snapshot", 2, func() {
			if len(r.frozen) > 0 {
				r.closeSnapshot(r.intn(len(r.frozen)))
			}
		}},
	}
}

func (r *run[K, V]) closeSnapshot(i int) {
	r.expectWhole(r.frozen[i].snapshot, r.frozen[i].want)
	r.must(r.frozen[i].snapshot.Close())
	r.frozen = slices.Delete(r.frozen, i, i+1)
}
