//go:build !linux

package wholestore

import "testing"

func onSmallDisk(t *testing.T, _ plan, _ func(dir string)) {
	t.Skip("only Linux has private mounts")
}

// Only on Linux do saved pages stop being anonymous, so there is no bound to check.
func anonymousBytes() int64 { return 0 }
