package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/disk/disksim"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// These tests use files as a program does, through package bbtree.

type numbers = bbtree.Map[int, int]

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want %v", err, kind)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func panicOf(f func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	f()
	return nil
}

func tempPath(t testing.TB) string {
	return filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), "map.bbt")
}

func open[K, V any](t testing.TB, path string, opts ...bbtree.Option) *bbtree.Map[K, V] {
	t.Helper()
	m, err := bbtree.Open[K, V](path, opts...)
	check(t, err)
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func openStore(t testing.TB, path string, opts ...bbtree.Option) *bbtree.Store {
	t.Helper()
	s, err := bbtree.OpenStore(path, opts...)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// fill sets each key from lo up to hi to its negation.
func fill(t testing.TB, m *numbers, lo, hi int) {
	t.Helper()
	for k := lo; k < hi; k++ {
		if err := m.Set(k, -k); err != nil {
			t.Fatal(err)
		}
	}
}

func wantRange(t testing.TB, m bbtree.Reader[int, int], lo, hi int) {
	t.Helper()
	next := lo
	for k, v := range m.All() {
		if k != next || v != -k {
			t.Fatalf("got %d=%d, want key %d", k, v, next)
		}
		next++
	}
	if check(t, m.Check()); next != hi || m.Len() != hi-lo {
		t.Fatalf("the keys end at %d and Len is %d; want %d up to %d", next, m.Len(), lo, hi)
	}
}

// crashCopy returns the path of a copy of an open store's files, as kill -9 would leave them.
func crashCopy(t testing.TB, path string) string {
	copied := tempPath(t)
	check(t, must(disksim.Read(filepath.Dir(path))).Write(filepath.Dir(copied)))
	return filepath.Join(filepath.Dir(copied), filepath.Base(path))
}

func streamOf(t testing.TB, snapshot interface {
	io.WriterTo
	io.Closer
}) []byte {
	t.Helper()
	var stream bytes.Buffer
	n, err := snapshot.WriteTo(&stream)
	if check(t, err, snapshot.Close()); n != int64(stream.Len()) {
		t.Fatalf("WriteTo reports %d bytes of %d", n, stream.Len())
	}
	return stream.Bytes()
}

func TestCloseLeavesOnePrivateFile(t *testing.T) {
	path := tempPath(t)
	m := open[string, []byte](t, path)
	want := map[string][]byte{"a": nil, "": []byte("x"), "\x00": []byte("y"), strings.Repeat("k", 65536): bytes.Repeat([]byte("v"), 3<<20)}
	check(t, m.Insert(maps.All(want)))
	crashed := crashCopy(t, path)
	check(t, m.Close(), m.Close())
	if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 {
		t.Errorf("the directory has %v", files)
	}
	if mode := must(os.Stat(path)).Mode(); runtime.GOOS != "windows" && mode != 0o600 {
		t.Errorf("the mode is %v", mode)
	}
	for _, path := range []string{path, crashed} {
		if got := maps.Collect(open[string, []byte](t, path).All()); !maps.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("%s has %d entries, not the ones written", path, len(got))
		}
	}
}

func TestEmptyAndMissingFiles(t *testing.T) {
	path := tempPath(t)
	for _, opt := range []bbtree.Option{bbtree.MustExist(), bbtree.ReadOnly()} {
		wantError(t, errorOf(bbtree.Open[int, int](path, opt)), fs.ErrNotExist)
	}
	wantError(t, errorOf(bbtree.Open[int, *int](path)), bbtree.ErrType)
	wantError(t, errorOf(os.Stat(path)), fs.ErrNotExist)
	if _, err := bbtree.Open[int, int](filepath.Dir(path), bbtree.ReadOnly()); err == nil {
		t.Error("a directory opened")
	}

	check(t, os.WriteFile(path, nil, 0o600))
	reader := open[int, int](t, path, bbtree.ReadOnly())
	wantRange(t, reader, 0, 0)
	if check(t, reader.Close()); must(os.Stat(path)).Size() != 0 {
		t.Error("a reader wrote")
	}
	m := open[int, int](t, path, bbtree.MustExist())
	fill(t, m, 0, 1)
	check(t, m.Sync(), m.Close())
	wantRange(t, open[int, int](t, path), 0, 1)
}

func TestTwoOpeners(t *testing.T) {
	path, link := tempPath(t), tempPath(t)
	paths := []string{path}
	if os.Symlink(path, link) == nil && errorOf(os.Readlink(link)) == nil && runtime.GOOS != "windows" {
		paths = append(paths, link)
	}
	writer := open[int, int](t, paths[len(paths)-1])
	fill(t, writer, 0, 100)
	for _, path := range paths {
		wantError(t, errorOf(bbtree.Open[int, int](path)), bbtree.ErrLocked)
		wantError(t, errorOf(bbtree.Open[int, int](path, bbtree.ReadOnly())), bbtree.ErrLocked)
	}
	check(t, writer.Close())
	for _, path := range append(paths, path) {
		wantRange(t, open[int, int](t, path, bbtree.ReadOnly()), 0, 100)
	}
	wantError(t, errorOf(bbtree.Open[int, int](path)), bbtree.ErrLocked)
}

func TestRacingCreatorsHaveOneWinner(t *testing.T) {
	path := tempPath(t)
	var openers sync.WaitGroup
	opened := make(chan *numbers, 8)
	for range cap(opened) {
		openers.Go(func() {
			if m, err := bbtree.Open[int, int](path); err == nil {
				opened <- m
			} else if !errors.Is(err, bbtree.ErrLocked) {
				t.Error(err)
			}
		})
	}
	if openers.Wait(); len(opened) != 1 {
		t.Fatalf("%d openers won", len(opened))
	}
	check(t, (<-opened).Close())
}

func TestRelativePathOutlivesChdir(t *testing.T) {
	path := tempPath(t)
	t.Chdir(filepath.Dir(path))
	s := openStore(t, filepath.Base(path))
	t.Chdir(t.TempDir())
	fill(t, must(bbtree.OpenMap[int, int](s, "m")), 0, 10)
	wantRange(t, open[int, int](t, crashCopy(t, path)), 0, 10)
}

// wantIdleWritesRefused makes writes that have nothing to do in a map that has 0 and lacks -1.
func wantIdleWritesRefused(t *testing.T, m *numbers, kind error) {
	t.Helper()
	_, _, take := m.Take(-1)
	_, _, getOrSet := m.GetOrSet(0, 0)
	keepAll := func(int, int) bool { return false }
	for _, err := range []error{take, getOrSet, errorOf(m.DeleteRange(m.Below(0))), errorOf(m.DeleteFunc(keepAll)), m.Commit(new(bbtree.Batch))} {
		wantError(t, err, kind)
	}
}

func TestReadersChangeNothing(t *testing.T) {
	path := tempPath(t)
	fill(t, open[int, int](t, path), 0, 5000)
	path = crashCopy(t, path)
	check(t, os.Chmod(path, 0o400))
	before := must(disksim.Read(filepath.Dir(path)))
	m := open[int, int](t, path, bbtree.ReadOnly())
	var b bbtree.Batch
	m.SetIn(&b, 1, 1)
	for _, err := range []error{m.Set(1, 1), errorOf(m.Delete(1)), m.Clear(), m.Commit(&b), m.Restore(bytes.NewReader(streamOf(t, m.Snapshot())))} {
		wantError(t, err, bbtree.ErrReadOnly)
	}
	wantIdleWritesRefused(t, m, bbtree.ErrReadOnly)
	wantRange(t, m, 0, 5000)
	if check(t, m.Sync(), m.Close()); !must(disksim.Read(filepath.Dir(path))).Equal(before) {
		t.Error("the files changed")
	}
}

func TestFailedSyncIsFinal(t *testing.T) {
	path := tempPath(t)
	var failing atomic.Bool
	defer disk.Intercept(filepath.Dir(path), func(op disk.Op, _ string, do func() error) error {
		if op == disk.OpSync && failing.Swap(false) {
			return syscall.EIO
		}
		return do()
	})()
	m := open[int, int](t, path, bbtree.SyncEvery(time.Hour))
	fill(t, m, 0, 100)
	check(t, m.Sync())
	fill(t, m, 100, 200)
	failing.Store(true)
	for _, err := range []error{m.Sync(), m.Sync(), m.Set(7, 7)} {
		wantError(t, err, syscall.EIO)
	}
	wantIdleWritesRefused(t, m, syscall.EIO)
	wantRange(t, m, 0, 200)
	wantRange(t, m.Snapshot(), 0, 200)
	wantError(t, m.Close(), syscall.EIO)
	wantError(t, m.Close(), syscall.EIO)
	wantRange(t, open[int, int](t, path), 0, 200)
}

func TestBackgroundSync(t *testing.T) {
	path := tempPath(t)
	m := open[int, int](t, path, bbtree.SyncEvery(time.Millisecond))
	synced := make(chan struct{})
	signal := sync.OnceFunc(func() { close(synced) })
	defer disk.Intercept(filepath.Dir(path), func(op disk.Op, _ string, do func() error) error {
		if op == disk.OpSync {
			signal()
		}
		return do()
	})()
	fill(t, m, 0, 1)
	select {
	case <-synced:
	case <-time.After(time.Minute):
		t.Error("nothing was synced")
	}
}

func TestReopeningAFullStore(t *testing.T) {
	path := tempPath(t)
	m := open[int, int](t, path, bbtree.WithLimit(4<<20))
	count, err := -1, error(nil)
	for err == nil {
		count++
		err = m.Set(count, -count)
	}
	if wantError(t, err, bbtree.ErrFull); m.Stats().UsedBytes < 4<<20*9/10 || m.Stats().UsedBytes > 4<<20 {
		t.Fatalf("full at %+v", m.Stats())
	}
	for _, limit := range []int64{4 << 20, 16 << 20, 1 << 20} {
		copied := open[int, int](t, crashCopy(t, path), bbtree.WithLimit(limit))
		wantRange(t, copied, 0, count)
		if limit > 4<<20 {
			fill(t, copied, count, 2*count)
		} else if limit < 4<<20 {
			wantError(t, copied.Set(count, 0), bbtree.ErrFull)
		}
	}
	// The space of deleted entries comes back, although the checkpoint has it.
	must(m.DeleteRange(m.Below(count / 2)))
	fill(t, m, count, count+count/3)
	wantRange(t, m, count/2, count+count/3)
}

func TestOverwritingNearTheLimit(t *testing.T) {
	m := open[int, int](t, tempPath(t), bbtree.WithLimit(1<<20))
	fill(t, m, 0, 40_000)
	var writers sync.WaitGroup
	for w := range 4 {
		writers.Go(func() {
			for i := range 3000 {
				if k := (i*7919 + w*10_007) % 40_000; m.Set(k, -k) != nil {
					t.Errorf("no room to overwrite, at %+v", m.Stats())
					return
				}
			}
		})
	}
	writers.Wait()
	wantRange(t, m, 0, 40_000)
}

func TestOverwritingAtTheLimit(t *testing.T) {
	const limit = 256 << 10
	for _, size := range []struct{ key, value int }{{8, 8}, {20, 100}, {8, 3000}, {300, 8}} {
		key := func(i int) string { return fmt.Sprintf("%0*d", size.key, i*7919%100_003) }
		old, next := strings.Repeat("o", size.value), strings.Repeat("n", size.value)
		path := tempPath(t)
		m, count := open[string, string](t, path, bbtree.WithLimit(limit)), 0
		for m.Set(key(count), old) == nil {
			count++
		}
		for i := range 40 {
			var batch bbtree.Batch
			m.SetIn(&batch, key(count-1-i), next)
			if check(t, m.Set(key(i), next), m.Commit(&batch)); m.Stats().UsedBytes > limit {
				t.Fatalf("%+v: past the limit, at %+v", size, m.Stats())
			}
			if i == 20 {
				check(t, m.Close())
				m = open[string, string](t, path, bbtree.WithLimit(limit))
			}
		}
		wantError(t, m.Set(key(0), strings.Repeat("n", size.value+6000)), bbtree.ErrFull)
		if got, _ := m.Get(key(0)); got != next || m.Len() != count {
			t.Errorf("%+v: %d entries of %d, and the first holds %q", size, m.Len(), count, got)
		}
	}
}

func TestSnapshotHeldWhileTheFileGrows(t *testing.T) {
	m := open[int, int](t, tempPath(t))
	fill(t, m, 0, 100)
	snapshot := m.Snapshot()
	defer snapshot.Close()
	for k := range snapshot.Keys() {
		if k == 50 {
			fill(t, m, 100, 1_000_000)
			check(t, m.Clear(), m.Sync())
		}
	}
	if wantRange(t, snapshot, 0, 100); m.Stats().Snapshots != 1 {
		t.Errorf("%+v", m.Stats())
	}
}

func TestCloseRacesEverything(t *testing.T) {
	path, size := tempPath(t), 300_000 // enough for the file to be mapped
	m := open[int, int](t, path)
	fill(t, m, 0, size)
	check(t, m.Close())
	for round := range 5 {
		m := open[int, int](t, path)
		snapshot, cursor := m.Snapshot(), m.Cursor()
		cursor.First()
		var users, started sync.WaitGroup
		written := size
		for _, use := range []func(int) error{
			func(i int) error {
				if k := i * 7919 % size; must2(m.Get(k)) != -k || must2(snapshot.Get(k)) != -k {
					return fmt.Errorf("a wrong value under %d", k)
				}
				return nil
			},
			func(int) error { return m.Check() },
			func(int) error { return errorOf(snapshot.WriteTo(io.Discard)) },
			func(int) error { return m.Sync() },
			func(i int) error { return m.Set(i*7919%size, -(i * 7919 % size)) },
			func(i int) error { written = size + i; return m.Set(written, -written) },
		} {
			started.Add(1)
			users.Go(func() {
				var err error
				if cause := panicOf(func() {
					started.Done()
					for i := 0; err == nil; i++ {
						err = use(i)
					}
				}); !errors.Is(errors.Join(cause, err), bbtree.ErrClosed) {
					t.Errorf("round %d: error %v, panic %v", round, err, cause)
				}
			})
		}
		started.Wait()
		check(t, m.Close())
		users.Wait()
		wantError(t, panicOf(func() { cursor.Next() }), bbtree.ErrClosed)
		wantError(t, panicOf(func() { snapshot.Len() }), bbtree.ErrClosed)
		reader := open[int, int](t, path, bbtree.ReadOnly())
		wantRange(t, reader, 0, written)
		check(t, reader.Close(), snapshot.Close())
		size = written
	}
}

func must2[T any](v T, ok bool) T {
	if !ok {
		panic(errors.New("a key is missing"))
	}
	return v
}

func TestFileShrinksAtClose(t *testing.T) {
	path := tempPath(t)
	m := open[string, string](t, path)
	key := func(i int) string { return fmt.Sprintf("%0*d", 10+i%7*60, i) }
	value := func(i int) string { return strings.Repeat("v", i%13*200) }
	for i := range 6000 {
		check(t, m.Set(key(i), value(i)))
	}
	check(t, m.Close())
	m = open[string, string](t, path)
	for i := range 6000 {
		if i%4 > 0 {
			must(m.Delete(key(i)))
		} else if i%8 == 0 {
			check(t, m.Set(key(i), value(i)))
		}
	}
	check(t, m.Close())
	size := must(os.Stat(path)).Size()
	m = open[string, string](t, path)
	for i := 0; i < 6000; i += 4 {
		if must2(m.Get(key(i))) != value(i) {
			t.Fatalf("entry %d changed", i)
		}
	}
	if used := m.Stats().UsedBytes; size > used+used/20 {
		t.Errorf("the file has %d bytes, and %d are in use", size, used)
	}
}

func TestRenameReopenRemove(t *testing.T) {
	path := tempPath(t)
	m := open[int, int](t, path)
	fill(t, m, 0, 300_000)
	check(t, m.Sync(), m.Close(), os.Rename(path, path+"2"))
	m = open[int, int](t, path+"2")
	wantRange(t, m, 0, 300_000)
	check(t, m.Close(), os.Truncate(path+"2", 3<<20))
	wantError(t, errorOf(bbtree.Open[int, int](path+"2")), bbtree.ErrCorrupt)
	check(t, os.Remove(path+"2"))
}

func TestFailedMappingIsAnError(t *testing.T) {
	restore := osmem.FailMaps(syscall.ENOMEM)
	path := tempPath(t)
	_, err := bbtree.Open[int, int](path)
	restore()
	wantError(t, err, bbtree.ErrFull)
	fill(t, open[int, int](t, path), 0, 1)
}

func TestTypesInTheFile(t *testing.T) {
	type before struct{ Size int64 }
	type after struct {
		Owner string
		Size  int64
	}
	path := tempPath(t)
	old := open[int, before](t, path)
	for k := range 3000 {
		check(t, old.Set(k, before{int64(k)}))
	}
	check(t, old.Close())
	untouched := must(os.ReadFile(path))
	_, err := bbtree.Open[int, struct{ Size int32 }](path)
	if wantError(t, err, bbtree.ErrType); !strings.Contains(err.Error(), "Size") {
		t.Errorf("the error does not name the field: %v", err)
	}
	wantError(t, errorOf(bbtree.Open[string, before](path)), bbtree.ErrType)

	wantConverted := func(m *bbtree.Map[int, after]) {
		t.Helper()
		if v := must2(m.Get(2999)); v != (after{Size: 2999}) || m.Len() != 3000 {
			t.Fatalf("got %+v of %d", v, m.Len())
		}
		check(t, m.Check(), m.Close())
	}
	wantConverted(open[int, after](t, path, bbtree.ReadOnly()))
	if !bytes.Equal(must(os.ReadFile(path)), untouched) {
		t.Error("the file changed")
	}
	inMemory := bbtree.New[int, after]()
	check(t, inMemory.Restore(bytes.NewReader(untouched)))
	wantConverted(inMemory)

	s := openStore(t, path, bbtree.WithLimit(1<<10))
	handle := must(bbtree.OpenMap[int, before](s, "default"))
	wantError(t, errorOf(bbtree.OpenMap[int, after](s, "default")), bbtree.ErrType)
	check(t, handle.Close())
	wantConverted(must(bbtree.OpenMap[int, after](s, "default")))
	wantError(t, errorOf(bbtree.Open[int, before](crashCopy(t, path))), bbtree.ErrType)
}

func TestStoreOfMaps(t *testing.T) {
	path := tempPath(t)
	s := openStore(t, path)
	a, again, b := must(bbtree.OpenMap[int, int](s, "a")), must(bbtree.OpenMap[int, int](s, "a")), must(bbtree.OpenMap[int, int](s, "b"))
	wantError(t, errorOf(bbtree.OpenMap[int, int](s, "c", bbtree.MustExist())), fs.ErrNotExist)
	wantError(t, errorOf(bbtree.OpenMap[int, int](s, strings.Repeat("n", 1025))), bbtree.ErrTooLarge)
	wantError(t, s.Drop("c"), fs.ErrNotExist)
	var batch bbtree.Batch
	a.SetIn(&batch, 0, 0)
	b.SetIn(&batch, 1, -1)
	check(t, s.Commit(&batch), again.Close())
	wantError(t, again.Set(1, 1), bbtree.ErrClosed)
	bbtree.New[int, int]().SetIn(&batch, 1, 1)
	if s.Commit(&batch) == nil {
		t.Error("a batch for another map was committed")
	}
	if stats := s.Stats(); stats.Entries != 2 || stats.Snapshots != 0 {
		t.Errorf("%+v", stats)
	}
	wantError(t, errorOf(bbtree.Open[int, int](crashCopy(t, path))), bbtree.ErrType)

	snapshot := s.Snapshot()
	oldB := b.SnapshotIn(snapshot)
	check(t, s.Drop("b"))
	wantError(t, b.Set(1, 1), bbtree.ErrClosed)
	fill(t, must(bbtree.OpenMap[int, int](s, "b")), 5, 9)
	wantRange(t, oldB, 1, 2)

	crashed := openStore(t, crashCopy(t, path))
	wantRange(t, must(bbtree.OpenMap[int, int](crashed, "a")), 0, 1)
	wantRange(t, must(bbtree.OpenMap[int, int](crashed, "b")), 5, 9)
	check(t, s.Close())
	for _, err := range []error{
		a.Set(1, 1), s.Sync(), s.Drop("a"), s.Commit(new(bbtree.Batch)), s.Restore(strings.NewReader("")), errorOf(bbtree.OpenMap[int, int](s, "a")),
		errorOf(snapshot.WriteTo(io.Discard)), panicOf(func() { s.Names() }), panicOf(func() { s.Snapshot() }), panicOf(func() { oldB.Len() }),
	} {
		wantError(t, err, bbtree.ErrClosed)
	}
}

func TestClosingAHandleTwiceLeavesTheOtherOpen(t *testing.T) {
	s := openStore(t, tempPath(t))
	closed, kept := must(bbtree.OpenMap[int, int](s, "m")), must(bbtree.OpenMap[int, int](s, "m"))
	check(t, closed.Close(), closed.Close(), s.Restore(bytes.NewReader(streamOf(t, s.Snapshot()))), kept.Set(1, 1))
}

func TestRestoreMap(t *testing.T) {
	source := bbtree.New[int, int]()
	defer source.Close()
	empty := streamOf(t, source.Snapshot())
	fill(t, source, 0, 400_000)
	stream, path := streamOf(t, source.Snapshot()), tempPath(t)
	check(t, os.WriteFile(path, stream, 0o600))
	wantRange(t, open[int, int](t, path), 0, 400_000)
	flipped := slices.Clone(stream)
	flipped[len(flipped)/2]++

	path = tempPath(t)
	for _, m := range []*numbers{bbtree.New[int, int](bbtree.WithLimit(10 << 20)), open[int, int](t, path, bbtree.WithLimit(10<<20))} {
		fill(t, m, -500, -100)
		old := m.Snapshot()
		for _, bad := range [][]byte{nil, stream[:100], stream[:5000], stream[:len(stream)-1], flipped} {
			wantError(t, m.Restore(bytes.NewReader(bad)), bbtree.ErrCorrupt)
		}
		wantError(t, m.Restore(io.MultiReader(bytes.NewReader(stream[:1<<20]), iotest.ErrReader(syscall.EIO))), syscall.EIO)
		wantError(t, m.Restore(bytes.NewReader(streamOf(t, bbtree.New[int, string]().Snapshot()))), bbtree.ErrType)
		wantRange(t, m, -500, -100)

		streams := bytes.NewReader(slices.Concat(stream, stream, empty, stream))
		check(t, m.Restore(streams))
		wantError(t, m.Restore(streams), bbtree.ErrFull) // the old and the new do not fit together
		wantRange(t, m, 0, 400_000)
		check(t, m.Restore(streams))
		wantRange(t, m, 0, 0)
		check(t, m.Restore(streams))
		fill(t, m, 400_000, 400_100)
		wantRange(t, old, -500, -100)
		defer m.Close()
	}
	wantRange(t, open[int, int](t, crashCopy(t, path)), 0, 400_100)
}

func TestRestoreStore(t *testing.T) {
	source := openStore(t, tempPath(t))
	nothing := streamOf(t, source.Snapshot())
	fill(t, must(bbtree.OpenMap[int, int](source, "held")), 0, 1000)
	fill(t, must(bbtree.OpenMap[int, int](source, "new")), 5, 10)
	fill(t, must(bbtree.OpenMap[int, int](source, "retyped")), 1, 2)
	stream := streamOf(t, source.Snapshot())

	path := tempPath(t)
	s := openStore(t, path)
	held, absent := must(bbtree.OpenMap[int, int](s, "held")), must(bbtree.OpenMap[int, int](s, "absent"))
	retyped := must(bbtree.OpenMap[string, int](s, "retyped"))
	fill(t, absent, 0, 10)
	check(t, must(bbtree.OpenMap[int, int](s, "unheld")).Close())
	wantError(t, s.Restore(bytes.NewReader(stream)), bbtree.ErrType)
	wantRange(t, held, 0, 0)
	check(t, retyped.Close(), s.Restore(bytes.NewReader(stream)))
	wantRange(t, absent, 0, 0)
	fill(t, held, 1000, 1001)
	for _, s := range []*bbtree.Store{s, openStore(t, crashCopy(t, path))} {
		if names := s.Names(); !slices.Equal(names, []string{"absent", "held", "new", "retyped"}) {
			t.Errorf("the maps are %q", names)
		}
		wantRange(t, must(bbtree.OpenMap[int, int](s, "held")), 0, 1001)
		wantRange(t, must(bbtree.OpenMap[int, int](s, "retyped")), 1, 2)
	}

	check(t, held.Restore(bytes.NewReader(stream)))
	wantRange(t, held, 0, 1000)
	wantError(t, absent.Restore(bytes.NewReader(stream)), bbtree.ErrType)
	check(t, s.Restore(bytes.NewReader(nothing)))
	wantRange(t, held, 0, 0)
}

// Every snapshot, and so every backup, has all of a batch or none.
func TestBackupsWhileWritersGoOn(t *testing.T) {
	s := openStore(t, tempPath(t))
	a, b := must(bbtree.OpenMap[int, int](s, "a")), must(bbtree.OpenMap[int, int](s, "b"))
	var writer sync.WaitGroup
	writer.Go(func() {
		var batch bbtree.Batch
		for k := 0; k < 50_000 && s.Commit(&batch) == nil; k++ {
			a.SetIn(&batch, k, -k)
			b.SetIn(&batch, k, -k)
		}
	})
	replica := openStore(t, tempPath(t))
	copyA, copyB := must(bbtree.OpenMap[int, int](replica, "a")), must(bbtree.OpenMap[int, int](replica, "b"))
	for range 8 {
		check(t, replica.Restore(bytes.NewReader(streamOf(t, s.Snapshot()))))
		wantRange(t, copyA, 0, copyB.Len())
	}
	check(t, s.Close())
	writer.Wait()
}

func TestFileWritesDoNotAllocate(t *testing.T) {
	m := open[string, int](t, tempPath(t))
	if allocs := testing.AllocsPerRun(1000, func() {
		if m.Set("key", 1) != nil || !must(m.Delete("key")) {
			t.Fail()
		}
	}); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}
