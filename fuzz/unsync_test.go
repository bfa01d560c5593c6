package fuzz

import "github.com/offheap-go/bbtree/bbtree/unsync"

// unsyncOperations are those that only unsync.Map has.
func (r *run[K, V]) unsyncOperations() []operation {
	return append(r.collectionOperations(), operation{"At", 2, r.at}, operation{"Rank", 2, r.rank})
}

func (r *run[K, V]) unsync() *unsync.Map[K, V] { return r.m.(unsyncFace[K, V]).Map }

func (r *run[K, V]) at() {
	i := r.intn(len(r.want.pairs)+2) - 1
	p, ok := r.want.at(i)
	r.expectEntry("At", answerOf(r.unsync().At(i)), p, ok)
}

func (r *run[K, V]) rank() {
	k := r.anyKey()
	index, found := r.unsync().Rank(k)
	wantIndex, wantFound := r.want.search(k)
	r.expect("Rank", index, wantIndex)
	r.expect("Rank found", found, wantFound)
}
