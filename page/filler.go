package page

// A Filler is a draft that grows only at its end, and so can tell in constant
// time whether it still fits one node.
type Filler struct {
	Draft
	capacity        int
	prefixLen, size int // of a slotted node with all the entries
}

// Push adds e after the last entry, and reports whether all of them fit one node.
func (f *Filler) Push(e *Entry) (fits bool) {
	at := f.Len()
	if f.Insert(at, e); at == 0 {
		f.capacity = f.layout.capacity()
	}
	if f.layout.Kind == Fixed {
		return at < f.capacity
	}
	if prefixLen := len(f.prefix(0, at+1)); at == 0 || prefixLen != f.prefixLen {
		f.prefixLen, f.size = prefixLen, f.used(0, at+1, prefixLen)
	} else {
		f.size += f.items[at].size(prefixLen)
	}
	return at < f.capacity && f.size <= Size
}
