package wal

import (
	"time"

	"github.com/offheap-go/bbtree/internal/fault"
)

// Await returns once the record that ends at end is as durable as the log
// promises: at once, unless every write is synced.
func (l *Log) Await(end Position) error {
	if !l.config.SyncAlways {
		return nil
	}
	return l.syncTo(end)
}

// SyncsAlways reports whether Await waits.
func (l *Log) SyncsAlways() bool { return l.config.SyncAlways }

// Syncs returns how many times the log has been synced, and how long that took.
func (l *Log) Syncs() (count int64, total time.Duration) {
	return l.syncs.Load(), time.Duration(l.syncTime.Load())
}

// Sync makes every record appended so far durable. Once the disk has failed it,
// it and every write fail for good: the kernel may have dropped the pages, and would
// let a second try succeed without them.
func (l *Log) Sync() error {
	l.mu.Lock()
	end, err := l.end(), l.err
	l.mu.Unlock()
	if err != nil {
		return err
	}
	return l.syncTo(end)
}

// syncTo shares one sync among all who queued while the last one ran.
func (l *Log) syncTo(target Position) error {
	if target == 0 {
		return nil
	}
	l.syncing.Lock()
	defer l.syncing.Unlock()
	switch {
	case Position(l.synced.Load()) < target:
		if err := l.Err(); err != nil {
			return err
		}
		if err := l.sync(); err != nil {
			return err
		}
	case l.Err() != nil: // the file may be closed
		return l.unlinked
	}
	l.unlinked = l.config.File.CheckLinked()
	return l.unlinked
}

// Shut ends the log's use: it refuses later records with ErrClosed, and syncs
// those before. It returns the error with which the log has failed, if any.
func (l *Log) Shut() error {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.mu.Lock()
	err, end := l.err, l.end()
	_ = l.fail(fault.ErrClosed)
	l.mu.Unlock()
	if err != nil || Position(l.synced.Load()) >= end {
		return err
	}
	return l.sync()
}

func (l *Log) sync() error {
	start := time.Now()
	end, err := l.flush()
	if err != nil {
		return err
	}
	if err := l.config.File.Sync(); err != nil {
		_ = l.Fail(err)
		return err
	}
	l.synced.Store(uint64(end))
	count := l.syncs.Add(1)
	l.syncTime.Add(int64(time.Since(start)))
	// The header tells recovery that a bad record before end is damage, not the torn
	// tail. The records are safe without it.
	_ = l.config.File.Write(l.header(end), InFile.headers[count%2])
	return nil
}

// flush has the file's next Sync cover the stream up to the returned position. If
// it fails, writes are refused until it succeeds.
func (l *Log) flush() (end Position, err error) {
	l.views.Lock()
	defer l.views.Unlock()
	l.mu.Lock()
	end, finished, current := l.end(), l.finished, l.current
	current.end = l.used
	l.mu.Unlock()
	if err = l.flushBlock(finished); err == nil {
		err = l.flushBlock(current)
	}
	if l.unflushed.Store(err != nil); err != nil {
		l.Alert()
	}
	return end, err
}

func (l *Log) flushBlock(b block) error {
	end := b.start + Position(b.end)
	if !b.mapped() || end <= l.flushed {
		return nil
	}
	if b.buffered() {
		from := max(l.flushed, b.start) - b.start
		if err := l.config.File.Write(b.bytes[from:b.end], b.offset+int64(from)); err != nil {
			return err
		}
	} else if err := b.view.Flush(); err != nil {
		_ = l.Fail(err)
		return err
	}
	l.flushed = end
	return nil
}
