package wal

import "slices"

// MaxInline is the most of a value that is copied in one hold of the log's
// lock. A longer value is staged: appended beforehand, as a chain of pieces
// that mean nothing until a record refers to them.
const MaxInline = 16 << 10

// A Ticket stands for the value that Write staged, if it staged one.
type Ticket struct {
	first Position // no piece lies before this
	last  Position // where the last piece starts; 0 if there are none
}

// stage appends a value's pieces, and returns where the last starts.
func (l *Log) stage(value []byte) (last Position, err error) {
	var previous [positionSize]byte
	for len(value) > 0 {
		le.PutUint64(previous[:], uint64(last))
		r := Record{Kind: piece, Key: previous[:], Value: value[:min(len(value), MaxInline)]}
		end, err := l.withBlocks(func() (Position, error) { return l.append(r.Kind, r.Map, r.Key, r.Value) })
		if err != nil {
			return 0, err
		}
		last, value = end-Position(checksumSize+r.size()), value[len(r.Value):]
	}
	return last, nil
}

// pin keeps what is appended from now on, even past a checkpoint, until unpin.
func (l *Log) pin() Ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := Ticket{first: l.end()}
	l.staging = append(l.staging, t)
	return t
}

func (l *Log) unpin(t Ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.staging, t)
	l.staging = slices.Delete(l.staging, i, i+1)
}

// Staging reports whether a large write is keeping blocks from being freed.
func (l *Log) Staging() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.staging) > 0
}
