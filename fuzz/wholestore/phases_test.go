package wholestore

func (w *writer) runPhase(ph phase) {
	w.createTables()
	switch ph.lean {
	case mix:
		w.share(ph.writers, w.commonKeys(), func(w *writer, keys region) {
			for w.spent < ph.work/int64(ph.writers) {
				w.anyCall(keys)
			}
		})
	case load:
		w.closeSnapshots()
		keys := w.freshKeys(ph, ph.work)
		stop := w.watchLoad()
		w.share(ph.writers, keys, func(w *writer, keys region) { w.load(ph, keys) })
		stop()
	case churn:
		keys := region{0, w.keysFor(ph, between(w.random, 64*kib, ph.work/4))}
		w.model.extend(ph.table, keys.hi)
		w.share(ph.writers, keys, func(w *writer, keys region) { w.churn(ph, keys) })
	case fill:
		w.share(ph.writers, w.freshKeys(ph, 4*w.plan.room()), func(w *writer, keys region) { w.fill(ph, keys) })
	case cache:
		w.closeSnapshots()
		w.cache(ph)
	case purge:
		w.closeSnapshots()
		w.purge()
	}
}

func (w *writer) endPhase(ph phase) {
	switch ph.ending {
	case carryOn:
		w.verify()
	case save:
		w.checkpoint()
		w.verify()
	case reopen:
		w.reopen()
	case killWriting:
		keys := w.commonKeys()
		w.scheduleKill(w.random)
		w.share(ph.writers, keys, func(w *writer, keys region) {
			for {
				if ph.lean == fill { // the store stays full
					w.write(w.anyPut(ph.table, keys, ph.sizes))
				} else {
					w.anyCall(keys)
				}
			}
		})
	case killClosing:
		w.scheduleKill(w.random)
		w.close()
		w.die()
	}
}

// keysFor returns how many keys it takes to hold so many bytes, as far as there are any.
func (w *writer) keysFor(ph phase, bytes int64) uint32 {
	keys := bytes / (keyBytes + ph.sizes.mean())
	return uint32(min(max(keys, 2*maxWriters), int64(len(w.model.keySpace(ph.table)))))
}

// freshKeys returns keys above all of a map's. If too few are left, it empties the map.
func (w *writer) freshKeys(ph phase, bytes int64) region {
	count, all := w.keysFor(ph, bytes), uint32(len(w.model.keySpace(ph.table)))
	if w.model.trim(ph.table)+count > all {
		w.closeSnapshots()
		w.removeAll(opClear, ph.table)
	}
	lo := w.model.trim(ph.table)
	w.model.extend(ph.table, lo+count)
	return region{lo, lo + count}
}

// commonKeys returns keys that may be written in every map.
func (w *writer) commonKeys() region {
	keys := region{0, uint32(between(w.random, 64, 100_000))}
	for table := range tableCount {
		w.model.extend(table, keys.hi)
	}
	return keys
}

// load writes the keys, each once, until one is refused. It returns how many turns
// it took, those of the refused call included.
func (w *writer) load(ph phase, keys region) (turns uint32) {
	for turns < keys.size() {
		o := w.anyPut(ph.table, keys, ph.sizes)
		o.first = turns
		o.count = min(o.count, keys.size()-turns)
		o.scattered = ph.scattered
		turns += o.count
		if !w.write(o) {
			break
		}
	}
	return turns
}

// fill goes on after the first refusal, with every kind of put and then with
// smaller values, so that no gap is left.
func (w *writer) fill(ph phase, keys region) {
	w.load(ph, keys)
	for range 20 {
		w.write(w.anyPut(ph.table, keys, ph.sizes))
	}
	for range 20 {
		w.write(w.anyPut(ph.table, keys, sizes{0, ph.sizes.least / 8}))
	}
}

func (w *writer) churn(ph phase, keys region) {
	for w.spent < ph.work/int64(ph.writers) {
		w.write(w.anyPut(ph.table, keys, ph.sizes))
		if !w.crowded && oneIn(w.random, 200) {
			pick(w.random, w.takeSnapshot, w.closeSnapshot, w.closeSnapshots)()
		}
	}
}

// cache fills the store, and then deletes the oldest entry whenever a new one is
// refused. If nothing refuses, it does so for each new one.
func (w *writer) cache(ph phase) {
	work := min(ph.work, 64*mib)
	keys := w.freshKeys(ph, 4*w.plan.room()+work)
	next := keys.lo + w.load(ph, region{keys.lo, keys.hi - keys.size()/4})
	oldest := uint32(0)
	evict := func() bool {
		for oldest < next && !w.model.cells(ph.table)[oldest].present() {
			oldest++
		}
		return oldest < next && w.write(op{kind: opDelete, table: ph.table, keys: region{oldest, oldest + 1}})
	}
	for end := w.spent + work; w.spent < end && next < keys.hi; {
		stored := w.write(op{kind: opSet, table: ph.table, keys: region{next, next + 1}, count: 1, sizes: ph.sizes})
		if stored {
			next++
		}
		if (!stored || w.plan.room() == 0) && !evict() {
			return // the other maps have the room
		}
	}
}

// purge deletes three quarters or more. That must make room, in the store and on the disk.
func (w *writer) purge() {
	for goal := w.model.weight() / 4; w.model.weight() > goal; {
		table := w.random.IntN(tableCount)
		end := w.model.trim(table)
		if end == 0 {
			continue
		}
		switch k := pick(w.random, opDelete, opDelete, opDeleteRange, opDeleteRange, opDeleteFunc, opDeleteFunc, opClear, opDrop); k {
		case opDelete:
			for range 200 {
				key := w.random.Uint32N(end)
				w.write(op{kind: k, table: table, keys: region{key, key + 1}})
			}
		case opDeleteRange:
			lo := w.random.Uint32N(end)
			w.write(op{kind: k, table: table, keys: region{lo, min(end, lo+1+end/2)}})
		default:
			w.removeAll(k, table)
		}
	}
	w.createTables()
	keys := w.commonKeys()
	for table := range tableCount {
		if !w.write(op{kind: opSet, table: table, keys: keys, first: w.random.Uint32N(keys.hi), count: 1, sizes: sizes{0, kib}}) {
			w.failf("after most entries were deleted, %s takes no write: %+v", layouts[table].name, w.figures())
		}
	}
	w.awaitShrinking()
}
