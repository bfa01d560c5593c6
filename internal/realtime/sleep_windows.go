package realtime

import (
	"time"

	"golang.org/x/sys/windows"
)

// Sleep blocks the thread for about d. For less than a millisecond, it only lets
// another thread run.
func Sleep(d time.Duration) { windows.SleepEx(uint32(d.Milliseconds()), false) }
