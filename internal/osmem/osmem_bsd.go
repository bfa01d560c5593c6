//go:build unix && !linux

package osmem

// MADV_DONTNEED is only a hint here, so the pages are replaced. If that fails
// they merely stay in use.
func release(b []byte) { _ = Reset(b) }

// intoGap is no flag here: mmap takes the given address if nothing is mapped there.
const intoGap = 0
