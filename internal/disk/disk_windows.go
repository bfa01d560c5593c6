package disk

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

const (
	neverBlock = 0
	errHeld    = windows.ERROR_LOCK_VIOLATION
)

func isFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}

// A lock here keeps others from the bytes that it covers, so it covers one
// byte that no file reaches.
func lockedByte() *windows.Overlapped {
	return &windows.Overlapped{OffsetHigh: math.MaxInt32}
}

func lock(f *os.File, exclusive bool) error {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	return windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, lockedByte())
}

func unlock(f *os.File) error {
	return windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, lockedByte())
}

// Windows cannot sync a directory; syncing a file covers its name.
func syncDir(string) error { return nil }

// An open file cannot be removed or replaced here.
func isLinked(*os.File) (bool, error) { return true, nil }
