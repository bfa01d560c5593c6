package wal

import "github.com/offheap-go/bbtree/internal/fault"

// Await returns once the record that ends at end is as durable as the log
// promises: at once, unless every write is synced.
func (l *Log) Await(end Position) error {
	if !l.config.SyncAlways {
		return nil
	}
	return l.syncTo(end)
}

// Sync makes every record appended so far durable. Once it has failed, it and
// every write fail for good: the kernel may have dropped the pages, and would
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

// syncTo shares one fsync among all who queued while the last one ran.
func (l *Log) syncTo(target Position) error {
	if Position(l.synced.Load()) >= target {
		return nil
	}
	l.syncing.Lock()
	defer l.syncing.Unlock()
	if Position(l.synced.Load()) >= target {
		return nil
	}
	if err := l.Err(); err != nil {
		return err
	}
	return l.sync()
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
	end, err := l.flush()
	if err == nil {
		err = l.file.Sync()
	}
	if err == nil {
		// The header tells recovery that a bad record before end is damage,
		// not the torn tail.
		l.headers++
		err = l.file.Write(l.header(end), int64(l.headers%headerCopies)*headerSpacing)
	}
	if err != nil {
		_ = l.Fail(err)
		return err
	}
	l.synced.Store(uint64(end))
	return nil
}

// flush has the file's next Sync cover the stream up to the returned position.
func (l *Log) flush() (Position, error) {
	l.views.Lock()
	defer l.views.Unlock()
	l.mu.Lock()
	end, blocks := l.end(), [...]block{l.finished, l.current}
	l.mu.Unlock()
	var err error
	for _, b := range blocks {
		if err == nil && b.mapped() {
			err = b.view.Flush()
		}
	}
	return end, err
}
