//go:build unix

package realtime

import (
	"time"

	"golang.org/x/sys/unix"
)

// Sleep blocks the thread for about d, or until a signal comes.
func Sleep(d time.Duration) {
	timeout := unix.NsecToTimeval(d.Nanoseconds())
	_, _ = unix.Select(0, nil, nil, nil, &timeout)
}
