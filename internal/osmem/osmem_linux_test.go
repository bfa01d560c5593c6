package osmem

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func mapped(t *testing.T, size int) []byte {
	region, err := MapHuge(size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = region.Unmap() })
	return region.Bytes
}

// flagsOf returns the system's flags for the mapping that b starts in.
func flagsOf(t *testing.T, b []byte) string {
	smaps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Fatal(err)
	}
	inside := false
	for line := range strings.Lines(string(smaps)) {
		var from, to uintptr
		if n, _ := fmt.Sscanf(line, "%x-%x", &from, &to); n == 2 {
			inside = from <= address(b) && address(b) < to
		} else if flags, ok := strings.CutPrefix(line, "VmFlags:"); ok && inside {
			return flags
		}
	}
	return ""
}

// Where transparent huge pages are set to "always", a small arena would take 2 MB.
func TestHugePagesComeOnlyWhenAskedFor(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil || testing.Short() {
		t.Skip("this needs a real kernel that has huge pages")
	}
	b := mapped(t, HugePage)
	if flags := flagsOf(t, b); !strings.Contains(flags, " nh ") {
		t.Errorf("a new region has the flags%s", flags)
	}
	if PreferHuge(b); !strings.Contains(flagsOf(t, b), " hg ") {
		t.Errorf("it then has the flags%s", flagsOf(t, b))
	}
}

func TestFailedRemapLeavesNoGap(t *testing.T) {
	if testing.Short() {
		t.Skip("an emulator places mappings as it likes")
	}
	path := filepath.Join(t.TempDir(), "ones")
	if err := os.WriteFile(path, []byte(strings.Repeat("\x01", HugePage)), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer swapHook.Store(nil)
	for _, remap := range []struct {
		do   func(b []byte) error
		want byte
	}{
		{Reset, 0},
		{func(b []byte) error { return MapFile(b, file.Fd(), 0) }, 1},
		{func(b []byte) error { return MapFileEdited(b, file.Fd(), 0, func(b []byte) { b[0] = 2 }) }, 2},
	} {
		const old = 9
		b := mapped(t, HugePage)
		b[0] = old
		swapHook.Store(new(func([]byte) error { return unix.ENOMEM }))
		if err := remap.do(b); !errors.Is(err, unix.ENOMEM) || b[0] != old {
			t.Errorf("with the old pages in place, the byte is %d and the error %v", b[0], err)
		}
		swapHook.Store(new(func(b []byte) error { return errors.Join(unix.MunmapPtr(pointer(b), HugePage), unix.ENOMEM) }))
		if err := remap.do(b); err != nil || b[0] != remap.want {
			t.Errorf("with the old pages gone, the byte is %d and the error %v", b[0], err)
		}
	}
}
