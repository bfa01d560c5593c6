package wal

import (
	"errors"

	"github.com/offheap-go/bbtree/internal/fault"
)

// errNoBlock says that a record was not appended for want of a block. Write
// makes one ready, and calls its function again.
var errNoBlock = errors.New("wal: no block is ready")

// Write calls write, which makes one change and appends its record, with the
// given value. If an append fails, write must undo its work, leave the gate and
// return the error. It may then be called again.
//
// Write may wait for the disk or for a checkpoint, and it stages a large value,
// so that the append itself is short.
func (l *Log) Write(value []byte, write func(Ticket) (Position, error)) (Position, error) {
	end, err := l.try(value, write)
	if err == nil || !errors.Is(err, fault.ErrFull) {
		return end, err
	}
	history := &Refusals{Size: int64(len(value))}
	for errors.Is(err, fault.ErrFull) && l.config.Owner.Reclaim(err, history) {
		end, err = l.try(value, write)
	}
	return end, err
}

// Refusals is what the owner remembers of one write, from one Reclaim to the next.
type Refusals struct {
	Size  int64 // that the write is taken to have; at first, its value's
	Count int
	End   Position // the log's, at the last
}

func (l *Log) try(value []byte, write func(Ticket) (Position, error)) (end Position, err error) {
	var ticket Ticket
	if len(value) > MaxInline || l.Alerted() {
		if err := l.Admit(len(value)); err != nil {
			return 0, err
		}
	}
	if len(value) > MaxInline {
		ticket = l.pin()
		defer l.unpin(ticket)
		if ticket.last, err = l.stage(value); err != nil {
			return 0, err
		}
	}
	return l.withBlocks(func() (Position, error) { return write(ticket) })
}

// withBlocks calls write until it has not run out of blocks.
func (l *Log) withBlocks(write func() (Position, error)) (Position, error) {
	for {
		end, err := write()
		if err != errNoBlock { //nolint:errorlint // never wrapped
			return end, err
		}
		if err := l.start(); err != nil {
			return 0, err
		}
		if err := l.prepareSpare(); err != nil {
			return 0, err
		}
	}
}

// Alert has the owner admit the next writer.
func (l *Log) Alert() { l.alert.Store(true) }

// Alerted reports whether a writer should call Admit.
func (l *Log) Alerted() bool { return l.alert.Load() }

// Admit waits until the owner admits a write of so many bytes. It is for work
// outside Write that goes on for long.
func (l *Log) Admit(size int) error {
	l.admitting.Lock()
	defer l.admitting.Unlock()
	if err := l.Err(); err != nil || size <= MaxInline && !l.Alerted() {
		return err
	}
	l.Alert() // no write may overtake one that waits
	if l.unflushed.Load() {
		if _, err := l.flush(); err != nil {
			return err
		}
	}
	if err := l.config.Owner.Admit(int64(size)); err != nil {
		return err
	}
	l.alert.Store(false)
	if l.failed.Load() || l.unflushed.Load() { // meanwhile
		l.Alert()
	}
	return nil
}

// start writes the log's headers, and has the owner commit to it.
func (l *Log) start() error {
	if l.started.Load() {
		return nil
	}
	l.starting.Lock()
	defer l.starting.Unlock()
	if l.started.Load() {
		return nil
	}
	if err := l.Reserve(); err != nil {
		return err
	}
	err := l.config.Owner.Start(l.id)
	l.started.Store(err == nil)
	return err
}

// WriteHeaders is for the owner's Start, before it commits.
func (l *Log) WriteHeaders() error {
	for _, offset := range InFile.headers {
		if err := l.config.File.Write(l.header(0), offset); err != nil {
			return err
		}
	}
	return nil
}

func (l *Log) header(synced Position) []byte {
	return Header{ID: l.id, Synced: synced, BlockSize: l.config.BlockSize}.encode()
}
