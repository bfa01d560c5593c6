package show

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A Meter shows the progress of long work on one line of a terminal. A nil
// Meter shows nothing.
type Meter struct {
	terminal io.Writer
	every    time.Duration
	done     atomic.Int64
	end      func()
}

// NewMeter returns a meter that redraws at that interval. Work that takes less
// is never shown.
func NewMeter(terminal io.Writer, every time.Duration) *Meter {
	return &Meter{terminal: terminal, every: every, end: func() {}}
}

// Begin starts a task of total steps, or of an unknown number if that is 0.
func (m *Meter) Begin(task string, total int64) {
	if m == nil {
		return
	}
	m.End()
	m.done.Store(0)
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { m.draw(task, total, stop) })
	m.end = sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
}

// Add counts steps as done.
func (m *Meter) Add(steps int64) {
	if m != nil {
		m.done.Add(steps)
	}
}

// End clears the line, so that something else can be written there.
func (m *Meter) End() {
	if m != nil {
		m.end()
	}
}

func (m *Meter) draw(task string, total int64, stop <-chan struct{}) {
	start, width := time.Now(), 0
	for tick := time.Tick(m.every); ; {
		select {
		case <-stop:
			if width > 0 {
				fmt.Fprintf(m.terminal, "\r%s\r", strings.Repeat(" ", width))
			}
			return
		case <-tick:
		}
		line := fmt.Sprintf("%s, %.0f s", task, time.Since(start).Seconds())
		if done := m.done.Load(); total > 0 {
			line += fmt.Sprintf(": %.0f%%", 100*min(Ratio(done, total), 1))
		} else if done > 0 {
			line += ": " + Count(done)
		}
		width = max(width, len(line))
		fmt.Fprintf(m.terminal, "\r%-*s", width, line)
	}
}
