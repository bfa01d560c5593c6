package wal

import (
	"bytes"
	"errors"
	"fmt"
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

type idleOwner struct{}

func (idleOwner) LogCreated(ID) error { return nil }
func (idleOwner) LogGrowing() error   { return nil }
func (idleOwner) Reclaim() int64      { return 0 }

func newLog(t testing.TB, dir string, config Config) *Log {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		t.Fatal(err)
	}
	config.Path, config.Mode, config.Owner = filepath.Join(dir, "log"), 0o600, idleOwner{}
	l := New(config)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

func put(l *Log, key, value []byte) error {
	for {
		ticket, err := l.Admit(value)
		if err != nil {
			return err
		}
		end, err := l.Put(1, key, value, ticket)
		l.Done(ticket)
		if err == nil {
			return l.Await(end)
		} else if !errors.Is(err, ErrRetry) {
			return err
		}
	}
}

// fill appends n records, a few of them staged, and returns them as text.
func fill(t testing.TB, l *Log, n int, seed uint64) (want []string) {
	t.Helper()
	random := rand.NewChaCha8([32]byte{byte(seed)})
	for i := range n {
		value := make([]byte, random.Uint64()%300)
		if i%100 == 50 {
			value = make([]byte, maxInline+random.Uint64()%(2*testBlock))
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
	r, err := NewReader(bytes.NewReader(content), int64(len(content)))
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
	b, err := os.ReadFile(l.config.Path)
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

func TestFileShrinksAfterOneLargeValue(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be truncated")
	}
	l := newLog(t, t.TempDir(), Config{BlockSize: testBlock})
	if err := put(l, nil, make([]byte, 100*testBlock)); err != nil {
		t.Fatal(err)
	}
	for round := range uint64(4) {
		l.Release(l.Cut())
		fill(t, l, 200, round)
	}
	if size := len(content(t, l)); size > 50*testBlock {
		t.Errorf("the log still takes %d bytes", size)
	}
}

func TestStagedValueOutlivesACheckpoint(t *testing.T) {
	l := newLog(t, t.TempDir(), Config{BlockSize: testBlock})
	value := bytes.Repeat([]byte("staged!"), testBlock)
	ticket, err := l.Admit(value)
	if err != nil {
		t.Fatal(err)
	}
	cut := l.Cut()
	if _, err := l.Put(1, []byte("k"), value, ticket); err != nil {
		t.Fatal(err)
	}
	l.Done(ticket)
	l.Release(cut)
	mustReplay(t, l, cut.At, append([]string{"k=" + string(value)}, fill(t, l, 500, 1)...))
}

func TestConcurrentWritersShareSyncs(t *testing.T) {
	dir := t.TempDir()
	var syncs atomic.Int64
	l := newLog(t, dir, Config{BlockSize: testBlock, SyncAlways: true})
	defer disk.Intercept(filepath.Dir(l.config.Path), func(op disk.Op, _ string, do func() error) error {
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
func TestFaultInTheMappingIsAnError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a mapped file cannot be truncated")
	} else if testing.Short() {
		t.Skip("qemu reports the fault as one at address 0")
	}
	l := newLog(t, t.TempDir(), Config{})
	fill(t, l, 10, 1)
	if err := os.Truncate(l.config.Path, 0); err != nil {
		t.Fatal(err)
	}
	if err := put(l, nil, nil); !errors.Is(err, fault.ErrFull) {
		t.Errorf("got %v, want ErrFull", err)
	}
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
