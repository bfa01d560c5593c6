package wholestore

import (
	"bytes"
	"fmt"
	"os"
	"syscall"
	"testing"
)

const smallDiskEnv = "BBTREE_TEST_SMALL_DISK"

// onSmallDisk runs the seed again as a child, in namespaces of its own, where it
// may mount a file system that nobody else sees and that outlasts the kills.
func onSmallDisk(t *testing.T, p plan, run func(dir string)) {
	if dir := os.Getenv(smallDiskEnv); dir != "" {
		go exitWithParent()
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", p.disk)); err != nil {
			t.Skip(err)
		}
		run(dir)
		return
	}
	child := newChild(smallDiskEnv+"="+tempDir(t), "-test.run=^TestWholeStore$", "-test.v", fmt.Sprint("-seed=", p.seed))
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	switch {
	case child.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")):
		t.Skipf("no private mount is allowed: %v %s", err, output)
	case err != nil:
		t.Fatalf("%v:\n%s", err, output)
	default:
		t.Logf("\n%s", output)
	}
}

func anonymousBytes() int64 {
	_, rest, _ := bytes.Cut(must(os.ReadFile("/proc/self/status")), []byte("RssAnon:"))
	var kilobytes int64
	must(fmt.Sscan(string(rest), &kilobytes))
	return kilobytes << 10
}
