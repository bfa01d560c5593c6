package packfile

// A Lane is one key's search among many.
type Lane struct {
	Key []byte

	word uint64
	hit  hit
}

// laneBytes is the size of the smallest file for which lanes pay: one that is
// outgrowing a last-level cache.
const laneBytes = 16 << 20

// WantsLanes reports whether FindMany is faster than one key at a time.
func (f *File) WantsLanes() bool { return f.coldLevels > 0 && len(f.data) >= laneBytes }

// FindMany finds each lane's key. In the cold levels the lanes take turns, each
// prefetching the block that it reads next, so that their cache misses overlap.
func (f *File) FindMany(lanes []Lane) {
	for i := range lanes {
		lane, reachable := &lanes[i], false
		lane.hit = hit{block: f.root}
		if f.wordKeys {
			lane.word = f.wordOf(lane.Key)
			reachable = lane.word >= f.firstWord
		} else {
			lane.hit.matched, reachable = compareFront(f.firstKey, lane.Key)
		}
		if !reachable || f.entries == 0 {
			lane.hit = below
		}
	}
	d := descent{lowest: f.coldLevels, height: f.height - f.coldLevels, kernels: f.kernels}
	for ; d.lowest >= 0; d.lowest, d.height = d.lowest-1, 1 {
		for i := range lanes {
			lane, h := &lanes[i], lanes[i].hit
			if h.index < 0 {
				continue
			}
			if d.root = h.block; f.wordKeys {
				h = f.searchWords(&d, h.index, lane.word)
			} else {
				h = f.searchFront(&d, h.index, lane.Key, h.matched)
			}
			if d.lowest > 0 {
				h.block = f.child(h.block, h.payload, h.index%fanOut, d.lowest)
			}
			lane.hit = h
		}
	}
}

// ValueIn finishes the Get of a lane that has been through FindMany.
func (f *File) ValueIn(lane *Lane, dst []byte) (value []byte, found bool) {
	return f.valueAt(lane.hit, lane.Key, dst)
}

// NumberLanes is the most keys that GetManyNumbers takes.
const NumberLanes = 32

// WantsNumberLanes reports whether GetManyNumbers can be used. Its lanes cost so
// little that they pay on any file with a cold level.
func (f *File) WantsNumberLanes() bool { return f.coldLevels > 0 && f.usesAssembly() && f.HasNumbers() }

// GetManyNumbers is GetNumbers for each key, with the values end to end.
func (f *File) GetManyNumbers(keys []uint64, values []byte, found []bool) {
	var blocks [NumberLanes]block
	for i := range keys {
		blocks[i] = f.root
	}
	d := descent{height: f.height - f.coldLevels + 1, coldLevels: 1, kernels: f.kernels}
	for range f.coldLevels {
		for i, key := range keys {
			d.root = blocks[i]
			blocks[i].p = descendToBlock(&d, max(key, f.firstWord))
		}
		d.height = 2
	}
	d.height = 1
	for i, key := range keys {
		d.root = blocks[i]
		_, columns, slot, equal := descendWords(&d, 0, max(key, f.firstWord))
		if found[i] = equal && key >= f.firstWord; found[i] {
			f.putNumbers(values[i*f.numbersWidth:], d.root, column{spot{columns}}, slot)
		}
	}
	f.mustBeOpen()
}
