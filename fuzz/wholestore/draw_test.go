package wholestore

// callBytes bounds the values of the calls under way, unless a single one is larger.
// Their copies on the Go heap count towards the bound on memory.
const callBytes = 8 * mib

// anyPut draws a call that stores values under some of the keys.
func (w *writer) anyPut(table int, keys region, s sizes) op {
	if width := layouts[table].width; width > 0 {
		s = sizes{width, width}
	}
	o := op{
		kind:      pick(w.random, opSet, opSet, opSet, opInsert, opSetMany, opBatch),
		table:     table,
		keys:      keys,
		first:     w.random.Uint32N(keys.size()),
		count:     1,
		scattered: oneIn(w.random, 2),
		sizes:     s,
	}
	if o.kind != opSet {
		bytes := int64(callBytes)
		if w.crowded {
			bytes /= maxWriters
		}
		most := min(int64(keys.size()), 20_000, 1+bytes/(keyBytes+int64(s.most)))
		o.count = uint32(between(w.random, 1, most))
	}
	return o
}

// anyCall makes a call of any kind that keeps to the keys, if there are other writers.
func (w *writer) anyCall(keys region) {
	r := w.random
	table := r.IntN(tableCount)
	lo := keys.lo + r.Uint32N(keys.size())
	some := region{lo, lo + uint32(between(r, 1, int64(keys.hi-lo)))}
	switch n := r.IntN(100); {
	case n < 45:
		w.write(w.anyPut(table, keys, pick(r, valueSizes...)))
	case n < 55:
		o := w.anyPut(tableCount-1, keys, pick(r, valueSizes...))
		o.kind = opBatch
		o.varied = true
		w.write(o)
	case n < 72:
		w.write(op{kind: opDelete, table: table, keys: region{lo, lo + 1}})
	case n < 82:
		w.write(op{kind: pick(r, opDeleteRange, opDeleteRange, opDeleteFunc), table: table, keys: some})
	case n < 86:
		pick(r, w.checkpoint, w.sync)()
	case !w.crowded:
		w.anyWholeCall(table)
	}
}

// anyWholeCall makes a call that concerns all of a map, or all of the store.
func (w *writer) anyWholeCall(table int) {
	pick(w.random,
		w.takeSnapshot, w.takeSnapshot, w.closeSnapshot, w.closeSnapshot, w.backUp, w.backUp, w.reopen,
		func() { w.restore(op{kind: opRestoreMap, table: table}) },
		func() { w.restore(op{kind: opRestoreStore}) },
		func() { w.removeAll(opClear, table) },
		func() { w.removeAll(opDrop, table) },
	)()
	w.createTables()
}
