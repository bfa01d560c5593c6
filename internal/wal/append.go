package wal

import (
	"runtime/debug"

	"github.com/offheap-go/bbtree/internal/osmem"
)

// Put appends a Put record, whose value must be the one given to Write, and returns
// the position of its end.
func (l *Log) Put(id MapID, key, value []byte, t Ticket) (Position, error) {
	return l.Append(Put, id, key, value, t)
}

// Delete appends a Delete record.
func (l *Log) Delete(id MapID, key []byte) (Position, error) {
	return l.append(Delete, id, key, nil)
}

// DeleteRange appends a record that deletes first, last and all keys between.
func (l *Log) DeleteRange(id MapID, first, last []byte) (Position, error) {
	return l.append(DeleteRange, id, first, last)
}

// Append appends any record, and returns the position of its end. After an
// error, the record is not in the log.
func (l *Log) Append(kind Kind, id MapID, key, value []byte, t Ticket) (Position, error) {
	if t.last != 0 {
		var last [positionSize]byte
		kind, value = kind|staged, le.AppendUint64(last[:0], uint64(t.last))
	}
	return l.append(kind, id, key, value)
}

// TryAppend appends a record if that takes neither Write nor Await.
func (l *Log) TryAppend(kind Kind, id MapID, key, value []byte) (done bool) {
	if l.config.SyncAlways || len(value) > MaxInline || l.Alerted() {
		return false
	}
	_, err := l.append(kind, id, key, value)
	return err == nil
}

func (l *Log) append(kind Kind, id MapID, key, value []byte) (end Position, err error) {
	size := shortHead + len(key) + len(value)
	l.mu.Lock()
	if !hasShortKernel || uint(id)|uint(len(key)|len(value)) >= 0x80 || l.used+size > min(l.mark, pageEnd(l.used)) {
		err = l.appendAny(&Record{Kind: kind, Map: id, Key: key, Value: value})
		end = l.end()
		l.mu.Unlock()
		return end, err
	}
	wasSet, returned := debug.SetPanicOnFault(true), false
	defer func() {
		if debug.SetPanicOnFault(wasSet); !returned {
			_ = osmem.Fault(recover())
			err = l.write(&Record{Kind: kind, Map: id, Key: key, Value: value})
			end = l.end()
		}
		l.mu.Unlock()
	}()
	head := uint32(kind) | id<<8 | uint32(len(key))<<16 | uint32(len(value))<<24
	encodeShort(&l.current.bytes[l.used], seed(l.id, l.end()), head, key, value)
	l.used += size
	returned = true
	return l.end(), nil
}

func (l *Log) appendAny(r *Record) error {
	if size := checksumSize + r.size(); l.used+size > l.mark {
		if err := l.advance(size); err != nil {
			return err
		}
	}
	return l.write(r)
}

// write puts r at the end of the current block, where it must fit.
func (l *Log) write(r *Record) error {
	var head [maxHead]byte
	end, err := l.writeSummed(&l.current, l.used, r.appendHead(head[:0]), r.Key, r.Value)
	if err == nil {
		l.used = end
	}
	return err
}
