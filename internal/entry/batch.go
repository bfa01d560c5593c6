package entry

// A Batch is a run of encoded entries that a walk has copied out, in the order
// of the walk. Its space is reused.
//
// Keys are either Words, each KeyWidth bytes, with values of ValueWidth bytes;
// or else they lie end to end, as the values do, and the ends are listed.
type Batch struct {
	Len    int
	Values []byte

	Words                []int64
	KeyWidth, ValueWidth int

	Keys               []byte
	KeyEnds, ValueEnds []int

	word [8]byte
}

// Reset empties the batch.
func (b *Batch) Reset() {
	b.Len, b.Values, b.Words, b.Keys = 0, b.Values[:0], b.Words[:0], b.Keys[:0]
	b.KeyEnds, b.ValueEnds = b.KeyEnds[:0], b.ValueEnds[:0]
}

// EndEntry makes an entry of what has been appended to Keys and Values.
func (b *Batch) EndEntry() {
	b.KeyEnds, b.ValueEnds = append(b.KeyEnds, len(b.Keys)), append(b.ValueEnds, len(b.Values))
	b.Len++
}

// Key returns key i, valid until the next call.
func (b *Batch) Key(i int) []byte {
	if len(b.Words) > 0 {
		return AppendWord(b.word[:0], b.Words[i], b.KeyWidth)
	}
	return part(b.Keys, b.KeyEnds, i)
}

// Value returns value i.
func (b *Batch) Value(i int) []byte {
	if len(b.Words) > 0 {
		end := (i + 1) * b.ValueWidth
		return b.Values[end-b.ValueWidth : end : end]
	}
	return part(b.Values, b.ValueEnds, i)
}

func part(all []byte, ends []int, i int) []byte {
	start := 0
	if i > 0 {
		start = ends[i-1]
	}
	return all[start:ends[i]:ends[i]]
}
