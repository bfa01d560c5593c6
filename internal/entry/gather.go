package entry

import "slices"

// A Pick names an entry of one of two batches: twice its index, plus the batch's
// number.
type Pick uint8

// Gather appends entries of two other batches, which have its form.
func (b *Batch) Gather(from *[2]*Batch, picks []Pick) {
	if len(picks) == 0 {
		return
	}
	b.Len += len(picks)
	if len(from[picks[0]%2].Words) > 0 {
		b.gatherWords(from, picks)
		return
	}
	b.Keys, b.KeyEnds = gather(b.Keys, b.KeyEnds, picks,
		&[2]column{{from[0].Keys, from[0].KeyEnds}, {from[1].Keys, from[1].KeyEnds}})
	if len(b.Values)+len(from[0].Values)+len(from[1].Values) == 0 {
		b.ValueEnds = append(b.ValueEnds, make([]int, len(picks))...)
		return
	}
	b.Values, b.ValueEnds = gather(b.Values, b.ValueEnds, picks,
		&[2]column{{from[0].Values, from[0].ValueEnds}, {from[1].Values, from[1].ValueEnds}})
}

func (b *Batch) gatherWords(from *[2]*Batch, picks []Pick) {
	at, sources := len(b.Words), [...][]int64{from[0].Words, from[1].Words}
	b.Words = slices.Grow(b.Words, len(picks))[:at+len(picks)]
	words := b.Words[at:]
	for i, pick := range picks {
		words[i] = sources[pick%2][pick/2]
	}
	values, width := b.Values, b.ValueWidth
	for i := 0; width > 0 && i < len(picks); i++ {
		values = AppendBlock(values, from[picks[i]%2].Values[int(picks[i]/2)*width:][:width])
	}
	b.Values = values
}

// A column is strings that lie end to end, and where each ends.
type column struct {
	all  []byte
	ends []int
}

func gather(all []byte, ends []int, picks []Pick, from *[2]column) ([]byte, []int) {
	for _, pick := range picks {
		source, i, start := &from[pick%2], int(pick/2), 0
		if i > 0 {
			start = source.ends[i-1]
		}
		all = AppendBlock(all, source.all[start:source.ends[i]])
		ends = append(ends, len(all))
	}
	return all, ends
}
