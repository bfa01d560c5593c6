package wal

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/disk/disksim"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/guardpage"
)

const testBlock = 64 << 10

// A plainOwner lends the lowest free blocks of a file that holds nothing else.
type plainOwner struct {
	log  *Log
	mu   sync.Mutex
	lent map[int64]bool
}

func (o *plainOwner) Start(ID) error              { return o.log.WriteHeaders() }
func (*plainOwner) Admit(int64) error             { return nil }
func (*plainOwner) Reclaim(error, *Refusals) bool { return false }

func (o *plainOwner) TakeBlocks(bool) (offset int64, count int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for offset = o.log.BlockSize(); o.lent[offset]; {
		offset += o.log.BlockSize()
	}
	o.lent[offset] = true
	return offset, 1, nil
}

func (o *plainOwner) ReturnBlock(offset int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.lent, offset)
}

func lent(l *Log) []int64 { return slices.Sorted(maps.Keys(l.config.Owner.(*plainOwner).lent)) }

func newLog(t testing.TB, dir string, config Config) *Log {
	dir, err := filepath.EvalSymlinks(dir)
	if err == nil {
		config.File, err = disk.Open(filepath.Join(dir, "log"), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	owner := &plainOwner{lent: make(map[int64]bool)}
	config.Owner = owner
	owner.log = New(config)
	t.Cleanup(func() { _ = errors.Join(owner.log.Close(), config.File.Close()) })
	return owner.log
}

func put(l *Log, key, value []byte) error {
	end, err := l.Write(value, func(ticket Ticket) (Position, error) { return l.Put(1, key, value, ticket) })
	if err != nil {
		return err
	}
	return l.Await(end)
}

// fill appends n records, a few of them staged, and returns them as text.
func fill(t testing.TB, l *Log, n int, seed uint64) (want []string) {
	t.Helper()
	random := rand.NewChaCha8([32]byte{byte(seed)})
	for i := range n {
		value := make([]byte, random.Uint64()%300)
		if i%100 == 50 {
			value = make([]byte, MaxInline+random.Uint64()%(2*testBlock))
		}
		_, _ = random.Read(value)
		key := fmt.Appendf(nil, "%d/%d", seed, i)
		if err := put(l, key, value); err != nil {
			t.Error(err)
		}
		want = append(want, string(key)+"="+string(value))
	}
	return want
}

func replay(content []byte, from Position) (got []string, err error) {
	r, err := NewReader(bytes.NewReader(content), int64(len(content)), InFile)
	if err != nil {
		return nil, err
	}
	_, err = r.Replay(from, func(_ Position, record Record) error {
		got = append(got, string(record.Key)+"="+string(record.Value))
		return nil
	})
	return got, err
}

func content(t testing.TB, l *Log) []byte {
	t.Helper()
	b, err := os.ReadFile(l.config.File.Name())
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func mustReplay(t *testing.T, l *Log, from Position, want []string) {
	t.Helper()
	if got, err := replay(content(t, l), from); err != nil || !slices.Equal(got, want) {
		t.Fatalf("replayed %d records, %v; want %d", len(got), err, len(want))
	}
}

func TestBlocksAreReused(t *testing.T) {
	l := newLog(t, t.TempDir(), Config{BlockSize: testBlock})
	for round := range uint64(30) {
		cut := l.Cut()
		want := fill(t, l, 200, round)
		l.Release(cut)
		mustReplay(t, l, cut.At, want)
	}
	if size := len(content(t, l)); size > 16*testBlock {
		t.Errorf("the log grew to %d bytes", size)
	}
}

func TestLogKeepsOnlyTheBlocksThatItNeeds(t *testing.T) {
	l := newLog(t, t.TempDir(), Config{BlockSize: testBlock, SyncAlways: true})
	if err := put(l, nil, make([]byte, 100*testBlock)); err != nil {
		t.Fatal(err)
	}
	l.Release(l.Cut())
	if err := l.MoveBelow(10 * testBlock); err != nil {
		t.Fatal(err)
	}
	cut := l.Cut()
	l.Release(cut)
	if blocks := lent(l); len(blocks) != MinBlocks || slices.Max(blocks) >= 10*testBlock {
		t.Errorf("the log has the blocks at %d", blocks)
	}
	mustReplay(t, l, cut.At, fill(t, l, 200, 1))
}

func TestStagedValueOutlivesACheckpoint(t *testing.T) {
	l := newLog(t, t.TempDir(), Config{BlockSize: testBlock})
	value := bytes.Repeat([]byte("staged!"), testBlock)
	var cut Cut
	if _, err := l.Write(value, func(ticket Ticket) (Position, error) {
		cut = l.Cut()
		return l.Put(1, []byte("k"), value, ticket)
	}); err != nil {
		t.Fatal(err)
	}
	l.Release(cut)
	mustReplay(t, l, cut.At, append([]string{"k=" + string(value)}, fill(t, l, 500, 1)...))
}

func TestConcurrentWritersShareSyncs(t *testing.T) {
	dir := t.TempDir()
	var syncs atomic.Int64
	l := newLog(t, dir, Config{BlockSize: testBlock, SyncAlways: true})
	defer disk.Intercept(filepath.Dir(l.config.File.Name()), func(op disk.Op, _ string, do func() error) error {
		if op == disk.OpSync {
			syncs.Add(1)
			runtime.Gosched()
		}
		return do()
	})()
	var writers sync.WaitGroup
	written := make([][]string, 16)
	for w := range written {
		writers.Go(func() { written[w] = fill(t, l, 60, uint64(w)) })
	}
	writers.Wait()
	want := slices.Sorted(slices.Values(slices.Concat(written...)))
	got, err := replay(content(t, l), 0)
	if slices.Sort(got); err != nil || !slices.Equal(got, want) {
		t.Fatalf("replayed %d records, %v; want %d", len(got), err, len(want))
	}
	if syncs.Load() >= int64(len(want)) {
		t.Errorf("%d syncs for %d records", syncs.Load(), len(want))
	}
}

func TestDamageIsAnErrorOnlyWhereSynced(t *testing.T) {
	l := newLog(t, t.TempDir(), Config{BlockSize: testBlock})
	want := fill(t, l, 300, 1)
	if err := l.Sync(); err != nil {
		t.Fatal(err)
	}
	synced := len(want)
	want = append(want, fill(t, l, 100, 2)...)
	whole := content(t, l)
	reported := 0
	for offset := 0; offset < len(whole); offset += 997 {
		flipped := slices.Clone(whole)
		flipped[offset] ^= 0x10
		for _, damaged := range [][]byte{flipped, whole[:offset]} {
			got, err := replay(damaged, 0)
			if errors.Is(err, fault.ErrCorrupt) {
				reported++
			} else if err != nil || len(got) < synced || !slices.Equal(got, want[:len(got)]) {
				t.Fatalf("damage at %d of %d bytes: %d records, %v", offset, len(damaged), len(got), err)
			}
		}
	}
	if reported == 0 {
		t.Error("no damage was reported")
	}
}

func TestFailedSyncIsFinal(t *testing.T) {
	dir := t.TempDir()
	l := newLog(t, dir, Config{})
	var failure error
	d, err := disksim.Watch(dir, func(*disksim.Disk, disk.Op, string) error { return failure })
	if err != nil {
		t.Fatal(err)
	}
	defer d.Stop()
	fill(t, l, 10, 1)
	failure = syscall.EIO
	first := l.Sync()
	failure = nil
	for _, err := range []error{first, l.Sync(), put(l, nil, nil)} {
		if !errors.Is(err, syscall.EIO) {
			t.Errorf("got %v, want EIO", err)
		}
	}
}

// Cutting the file makes its mapping fault, as a full copy-on-write file system does.
func TestFaultInTheMappingGivesTheTrueError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be truncated")
	} else if testing.Short() {
		t.Skip("qemu reports the fault as one at address 0")
	}
	for _, size := range []int{8, 5000} {
		l := newLog(t, t.TempDir(), Config{})
		want := fill(t, l, 10, 1)
		whole := content(t, l)
		if err := l.config.File.Truncate(0); err != nil {
			t.Fatal(err)
		}
		stop := disk.Intercept(filepath.Dir(l.config.File.Name()), func(disk.Op, string, func() error) error { return errDiskFull })
		if err := put(l, nil, make([]byte, size)); !errors.Is(err, errDiskFull) {
			t.Errorf("got %v, want the write's error", err)
		}
		stop()
		if err := l.config.File.Write(whole, 0); err != nil {
			t.Fatal(err)
		}
		mustReplay(t, l, 0, append(want, fill(t, l, 10, 2)...))
	}
}

var errDiskFull = errors.New("the disk is full")

// A write that is not on the disk is refused from then on, until there is room.
func TestBufferedLogGoesOnAfterAFailedFlush(t *testing.T) {
	l := newLog(t, t.TempDir(), Config{SyncAlways: true})
	want := fill(t, l, 10, 1)
	stop := disk.Intercept(filepath.Dir(l.config.File.Name()), func(disk.Op, string, func() error) error { return errDiskFull })
	for _, key := range []string{"unknown", "refused"} {
		if err := put(l, []byte(key), nil); !errors.Is(err, errDiskFull) {
			t.Errorf("got %v, want the write's error", err)
		}
	}
	stop()
	mustReplay(t, l, 0, slices.Concat(want, []string{"unknown="}, fill(t, l, 10, 2)))
}

func TestShortKernelWritesWhatGoDoes(t *testing.T) {
	if !hasShortKernel {
		t.Skip("this build has no kernel")
	}
	const id, at, longest = 0x1234567, 89, 0x7f
	source, space := guardpage.New(t), guardpage.New(t)
	_, _ = rand.NewChaCha8([32]byte{}).Read(source)
	for keyLen := range longest + 1 {
		for valueLen := range longest + 1 {
			r := Record{Kind: Put, Map: 5, Key: source[len(source)-keyLen:], Value: source[len(source)-valueLen:]}
			body := r.appendTo(nil)
			want := append(le.AppendUint32(nil, checksum(id, at, body)), body...)
			got := space[len(space)-len(want):]
			if encodeShort(&got[0], seed(id, at), le.Uint32(body), r.Key, r.Value); !bytes.Equal(got, want) {
				t.Fatalf("%d+%d bytes: got %x, want %x", keyLen, valueLen, got, want)
			}
		}
	}
}

func TestBatchRecords(t *testing.T) {
	batch := AppendToBatch(nil, Record{Kind: Put, Map: 300, Key: []byte("k"), Value: []byte("v")})
	batch = AppendToBatch(batch, Record{Kind: Delete, Map: 1})
	var got string
	for r, err := range BatchRecords(append(batch, byte(Clear), 0, 0, 0)) {
		got += fmt.Sprintf("%v %d %s=%s %v; ", r.Kind, r.Map, r.Key, r.Value, errors.Is(err, fault.ErrCorrupt))
	}
	if want := "put 300 k=v false; delete 1 = false; kind(0) 0 = true; "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkPut(b *testing.B) {
	l := newLog(b, b.TempDir(), Config{})
	b.ReportAllocs()
	for i := uint64(0); b.Loop(); i++ {
		var key [8]byte
		le.PutUint64(key[:], i)
		if err := put(l, key[:], key[:]); err != nil {
			b.Fatal(err)
		}
		if i%(1<<20) == 0 {
			l.Release(l.Cut())
		}
	}
}
