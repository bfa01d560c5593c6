package wal

import (
	"errors"
	"slices"
)

// maxInline is the most of a value that is copied in one hold of the log's
// lock. A longer value is staged: appended beforehand, as a chain of pieces
// that mean nothing until a record refers to them.
const maxInline = 16 << 10

// A Ticket stands for the value that Admit staged, if it staged one.
type Ticket struct {
	first Position // no piece lies before this
	last  Position // where the last piece starts; 0 if there are none
}

func (l *Log) stage(value []byte) (Ticket, error) {
	l.mu.Lock()
	t := Ticket{first: l.end()}
	l.staging = append(l.staging, t)
	l.mu.Unlock()

	var previous [positionSize]byte
	for len(value) > 0 {
		le.PutUint64(previous[:], uint64(t.last))
		r := Record{Kind: piece, Key: previous[:], Value: value[:min(len(value), maxInline)]}
		end, err := l.append(r.Kind, r.Map, r.Key, r.Value)
		if err == nil {
			t.last, value = end-Position(checksumSize+r.size()), value[len(r.Value):]
		} else if errors.Is(err, ErrRetry) {
			err = l.makeRoom()
		}
		if err != nil {
			l.unpin(t)
			return Ticket{}, err
		}
	}
	// Without this, a value that ends a block would be staged again and again.
	if _, err := l.Admit(nil); err != nil {
		l.unpin(t)
		return Ticket{}, err
	}
	return t, nil
}

// Done ends a ticket, used or not. Until then the log keeps its pieces, even
// past a checkpoint.
func (l *Log) Done(t Ticket) {
	if t.last != 0 {
		l.unpin(t)
	}
}

func (l *Log) unpin(t Ticket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.Index(l.staging, Ticket{first: t.first})
	l.staging = slices.Delete(l.staging, i, i+1)
}
