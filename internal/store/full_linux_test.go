package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/offheap-go/bbtree/bbtree"
)

const smallDiskEnv = "BBTREE_TEST_SMALL_DISK"

// A smallDisk is a file system that a test makes for itself.
type smallDisk struct {
	kind    string
	size    int64
	options string
}

func (d smallDisk) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s-%d-%s", d.kind, d.size/mib, d.options), "-")
}

// run runs the test again as a child, in namespaces of its own, where it may mount a
// file system that nobody else sees. All but tmpfs need root, and the mkfs program.
func (d smallDisk) run(t *testing.T, test func(t *testing.T, dir string)) {
	if dir := os.Getenv(smallDiskEnv); dir != "" {
		mustEnd(t)
		test(t, d.mount(t, dir))
		return
	}
	if testing.Short() {
		t.Skip("a small disk needs a child process")
	}
	child := exec.Command(must(os.Executable()), "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	child.Env = append(os.Environ(), smallDiskEnv+"="+t.TempDir())
	child.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if d.kind == "tmpfs" {
		child.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		child.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		child.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	output, err := child.CombinedOutput()
	if child.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")) {
		t.Skipf("this machine cannot mount it: %v %s", err, output)
	} else if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func (d smallDisk) mount(t *testing.T, parent string) (dir string) {
	dir, image := filepath.Join(parent, "mount"), filepath.Join(parent, "image")
	check(t, os.Mkdir(dir, 0o700), os.WriteFile(image, nil, 0o600), os.Truncate(image, d.size))
	commands := [][]string{{"mkfs." + d.kind, "-q", image}, {"mount", "-o", "loop," + d.options, image, dir}}
	if d.kind == "tmpfs" {
		commands = [][]string{{"mount", "-t", "tmpfs", "-o", fmt.Sprint("size=", d.size), "tmpfs", dir}}
	}
	for _, command := range commands {
		if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Skipf("%s: %v: %s", command[0], err, output)
		}
	}
	return dir
}

// fillDisk takes all the space that is left, and returns how to give it back.
func fillDisk(t *testing.T, dir string) (release func()) {
	file, err := os.CreateTemp(dir, "ballast")
	if errors.Is(err, syscall.ENOSPC) {
		return func() {}
	}
	check(t, err)
	defer file.Close()
	for size := mib; size > 0; size /= 16 {
		for errorOf(file.Write(make([]byte, size))) == nil {
		}
		_ = file.Sync() // which can free what the system had set aside
	}
	return func() {
		root := must(os.Open(dir))
		check(t, os.Remove(file.Name()), unix.Syncfs(int(root.Fd())), root.Close())
	}
}

func fillStore(t *testing.T, m *bbtree.Map[int, []byte], from int) (end int) {
	t.Helper()
	value := make([]byte, 200)
	stored, err := untilFull(t, func(i int) error { return m.Set(from+i, value) })
	wantError(t, err, syscall.ENOSPC)
	return from + stored
}

func wantLen(t *testing.T, m *bbtree.Map[int, []byte], want int) {
	t.Helper()
	if check(t, m.Check()); m.Len() != want {
		t.Fatalf("there are %d entries, not %d", m.Len(), want)
	}
}

func TestStoreGetsOutOfAFullDisk(t *testing.T) {
	for _, d := range []smallDisk{{"tmpfs", 4 * mib, ""}, {"tmpfs", 200 * mib, ""}, {"ext4", 32 * mib, ""}, {"xfs", 300 * mib, ""}} {
		t.Run(d.String(), func(t *testing.T) { d.run(t, getOutOfAFullDisk) })
	}
}

func getOutOfAFullDisk(t *testing.T, dir string) {
	path := filepath.Join(dir, "map.bbt")
	m := open[int, []byte](t, path)
	end := fillStore(t, m, 0)
	if s := m.Stats(); s.UsedBytes < s.FileBytes/8*7-mib {
		t.Errorf("a write was refused early: %+v", s)
	}
	fillDisk(t, dir)
	check(t, m.Sync(), m.Store().Checkpoint(), m.Store().Err(), m.Close())

	m = open[int, []byte](t, path)
	wantLen(t, m, end)
	fillDisk(t, dir)
	must(m.DeleteRange(m.Range(0, end/4)))
	must(m.DeleteFunc(func(k int, _ []byte) bool { return k%8 > 0 }))
	left := m.Len()
	added := fillStore(t, m, end) - end
	if wantLen(t, m, left+added); added < end/2 {
		t.Errorf("%d of %d entries were deleted, and only %d fitted again", end-left, end, added)
	}

	check(t, m.Clear(), m.Set(0, make([]byte, 100_000)), m.Close())
	wantLen(t, open[int, []byte](t, path), 1)
}

// A copy-on-write file system may refuse to write even where the file has space.
func TestFullDiskThatPromisesNothing(t *testing.T) {
	for _, d := range []smallDisk{{"btrfs", 128 * mib, ""}, {"btrfs", 128 * mib, "nodatacow"}} {
		t.Run(d.String(), func(t *testing.T) { d.run(t, waitOutAFullDisk) })
	}
}

func waitOutAFullDisk(t *testing.T, dir string) {
	path, end := filepath.Join(dir, "map.bbt"), 0
	m := open[int, []byte](t, path)
	for range 2 {
		for range 2000 {
			check(t, m.Set(end, make([]byte, 200)))
			end++
		}
		check(t, m.Sync())
		release := fillDisk(t, dir)
		end = fillStore(t, m, end)
		for _, err := range []error{m.Sync(), m.Store().Checkpoint(), m.Store().Err()} {
			if err != nil && !errors.Is(err, syscall.ENOSPC) {
				t.Fatal(err)
			}
		}
		release()
		check(t, m.Store().Checkpoint(), m.Store().Err())
		wantLen(t, m, end)
	}
	check(t, m.Close())
	wantLen(t, open[int, []byte](t, path), end)
}

// A goroutine that waits in a page fault holds up the collector, and so every other.
func TestFrozenDiskStopsOnlyTheSyncedWriter(t *testing.T) {
	smallDisk{"ext4", 32 * mib, ""}.run(t, func(t *testing.T, dir string) {
		m := open[int, int](t, filepath.Join(dir, "map.bbt"), bbtree.SyncAlways())
		fill(t, m, 0, 10)
		// Another process thaws it, when told to or if this one is stuck.
		freezer := exec.Command("sh", "-c", `fsfreeze -f "$0" && { echo; timeout 20 head -c 1; fsfreeze -u "$0"; }`, dir)
		thaw, frozen := must(freezer.StdinPipe()), must(freezer.StdoutPipe())
		check(t, freezer.Start())
		if _, err := frozen.Read(make([]byte, 1)); err != nil {
			t.Skip("fsfreeze:", freezer.Wait())
		}
		written := make(chan error, 1)
		go func() { written <- m.Set(10, -10) }()
		for range 10 {
			time.Sleep(10 * time.Millisecond)
			runtime.GC()
			must2(m.Get(1))
		}
		if len(written) > 0 {
			t.Error("the collections ended only after the write")
		}
		check(t, thaw.Close(), <-written, freezer.Wait())
	})
}

// limitFiles keeps every file from growing past a size, as a full disk would.
func limitFiles(t *testing.T, size uint64) {
	mustEnd(t)
	var old unix.Rlimit
	check(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &old))
	check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: old.Max}))
	t.Cleanup(func() { check(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &old)) })
}

// Such a write has no value by which to judge its size. With some lengths of key,
// it has room to copy its path and none to split.
func TestLongKeyWithNoValueIsRefused(t *testing.T) {
	skipIfShort(t)
	limitFiles(t, 3*mib)
	for length := 34_000; length < 44_000; length += 700 {
		m, prefix := open[string, string](t, tempPath(t)), strings.Repeat("k", length)
		stored, _ := untilFull(t, func(i int) error { return m.Set(fmt.Sprintf("%s%05d", prefix, i), "") })
		if m.Len() != stored {
			t.Errorf("%d keys are there, of %d", m.Len(), stored)
		}
		check(t, m.Close())
	}
}

func TestDeletesWorkAfterACrashOnAFullDisk(t *testing.T) {
	skipIfShort(t)
	limitFiles(t, 4*mib)
	path, random := tempPath(t), rand.New(rand.NewPCG(1, 2))
	m := open[int, []byte](t, path)
	end, _ := untilFull(t, func(i int) error { return m.Set(i, make([]byte, 200)) })
	for range 12 {
		for range 100 {
			must(m.Delete(random.IntN(end)))
		}
		recovered := open[int, []byte](t, crashCopy(t, path))
		check(t, errorOf(recovered.DeleteRange(recovered.Range(0, end/2))), recovered.Close())
	}
}

// Close cannot move the large value, and must not spend the log's places on the rest.
func TestDeletesWorkAfterClosingOnAFullDisk(t *testing.T) {
	skipIfShort(t)
	limitFiles(t, 6*mib)
	for large := mib; large < 2*mib; large += mib / 8 {
		path, value := tempPath(t), make([]byte, 900)
		m := open[int, []byte](t, path)
		end, _ := untilFull(t, func(k int) error { return m.Set(k, value) })
		must(m.DeleteRange(m.From(end - (2*large+mib/2)/1024))) // for the value, and for its log
		if err := m.Set(-1, make([]byte, large)); !errors.Is(err, bbtree.ErrFull) {
			check(t, err)
		}
		_, _ = untilFull(t, func(k int) error { return m.Set(end+k, value) })
		must(m.DeleteFunc(func(k int, _ []byte) bool { return k%10 == 0 }))
		check(t, m.Close())
		m = open[int, []byte](t, path)
		check(t, errorOf(m.DeleteRange(m.From(-1))), m.Close())
	}
}

func TestManyDeletersShareTheReserve(t *testing.T) {
	limitFiles(t, 4*mib)
	m := open[int, []byte](t, tempPath(t))
	end, _ := untilFull(t, func(i int) error { return m.Set(i, make([]byte, 200)) })
	const deleters = 16
	var running sync.WaitGroup
	for first := range deleters {
		running.Go(func() {
			for i := first; i < end; i += deleters {
				if _, err := m.Delete(i * 104729 % end); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
	wantLen(t, m, 0)
}

func TestLargeFileOpenedOnAFullDiskCanBeEmptied(t *testing.T) {
	skipIfShort(t)
	path := tempPath(t)
	m := open[int, []byte](t, path)
	for k := range 40_000 {
		check(t, m.Set(k, make([]byte, 900)))
	}
	check(t, m.Close())
	limitFiles(t, uint64(must(os.Stat(path)).Size()))
	m = open[int, []byte](t, path)
	must(m.DeleteFunc(func(k int, _ []byte) bool { return k%2 == 0 }))
	check(t, m.Set(0, make([]byte, 900)))
	wantLen(t, m, 20_001)
	check(t, m.Clear(), m.Close())
}

func TestFileSizeLimitRefusesTheWrite(t *testing.T) {
	limitFiles(t, 8*mib)
	path := tempPath(t)
	m := open[int, []byte](t, path)
	stored, err := untilFull(t, func(i int) error { return m.Set(i, make([]byte, 200)) })
	wantError(t, err, syscall.EFBIG)
	check(t, m.Store().Err(), m.Close())
	wantLen(t, open[int, []byte](t, path), stored)
}

// On a full tmpfs, a hole in the file would be a fault once it is mapped.
func TestFileHasNoHoles(t *testing.T) {
	path := tempPath(t)
	m := open[int, []byte](t, path)
	check(t, m.Set(1, make([]byte, 5*mib)), m.Set(2, make([]byte, mib)), errorOf(m.Delete(1)), m.Store().Checkpoint())
	var stat unix.Stat_t
	if check(t, unix.Stat(path, &stat)); stat.Size < 6*mib || stat.Blocks*512 < stat.Size {
		t.Errorf("a file of %d bytes takes %d", stat.Size, stat.Blocks*512)
	}
}
