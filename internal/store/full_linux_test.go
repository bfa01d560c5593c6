package store

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/offheap-go/bbtree/internal/fault"
)

const smallDiskEnv = "BBTREE_TEST_SMALL_DISK"

// TestFullDisk runs again as a child, in namespaces of its own, where it may
// mount a small file system that nobody else sees.
func TestFullDisk(t *testing.T) {
	if dir := os.Getenv(smallDiskEnv); dir != "" {
		fillSmallDisk(t, dir)
		return
	}
	child := exec.Command(must(os.Executable()), "-test.run=^TestFullDisk$", "-test.v", "-test.timeout=1m")
	child.Env = append(os.Environ(), smallDiskEnv+"="+t.TempDir())
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	if child.ProcessState == nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("this machine allows no private mount: %v %s", err, output)
	} else if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// On a full tmpfs, a hole in the file would be a fault once it is mapped.
func TestFileHasNoHoles(t *testing.T) {
	path := filepath.Join(t.TempDir(), fileName)
	s := must(Open(path, Options{}))
	defer s.Close()
	m := must(s.OpenMap("m", textsType, false))
	check(t, errors.Join(put(m, word(1), make([]byte, 5<<20)), put(m, word(2), make([]byte, 1<<20)), remove(m, word(1)), s.Checkpoint()))
	file := must(os.Open(path))
	defer file.Close()
	if hole := must(file.Seek(0, unix.SEEK_HOLE)); hole < 6<<20 {
		t.Errorf("there is a hole at %d", hole)
	}
}

func fillSmallDisk(t *testing.T, dir string) {
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=6m"); err != nil {
		t.Skip(err)
	}
	path, value := filepath.Join(dir, fileName), make([]byte, 100)
	s := must(Open(path, Options{}))
	m := must(s.OpenMap("m", textsType, false))
	var err error
	for k := uint64(0); err == nil; k++ {
		if err = put(m, word(k), value); k == 1000 {
			check(t, errors.Join(s.Sync(), s.Checkpoint()))
		}
	}
	if !errors.Is(err, fault.ErrFull) || !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("Set: %v", err)
	}
	want := must(fingerprintOf(s))
	if err := s.Close(); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("Close: %v", err)
	}
	if got, err := fingerprintAt(path, Options{ReadOnly: true}); err != nil || got != want {
		t.Fatalf("on the full disk, a reader finds other data: %v", err)
	}
	check(t, syscall.Mount("tmpfs", dir, "tmpfs", syscall.MS_REMOUNT, "size=64m"))
	if got, err := fingerprintAt(path, Options{}); err != nil || got != want {
		t.Fatalf("with space again, the store has other data: %v", err)
	}
}
