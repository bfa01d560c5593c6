package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/osmem"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

func anonymousBytes() int64 {
	debug.FreeOSMemory()
	match := regexp.MustCompile(`RssAnon:\s*(\d+) kB`).FindSubmatch(must(os.ReadFile("/proc/self/status")))
	return must(strconv.ParseInt(string(match[1]), 10, 64)) << 10
}

func (s *Store) settle(t *testing.T) {
	check(t, s.Checkpoint())
	s.saving.Lock()
	defer s.saving.Unlock()
	s.handBack(true)
	s.image.Trim()
}

func TestAnonymousMemoryFollowsRecentWrites(t *testing.T) {
	if testing.Short() {
		t.Skip("an emulator's memory is not the program's")
	}
	const entries, allowed = 50_000, 24 << 20
	path, value := filepath.Join(t.TempDir(), fileName), make([]byte, 1900)
	s := must(Open(path, Options{}))
	defer s.Close()
	m, start := must(s.OpenMap("m", textsType, false)), anonymousBytes()
	for round, stride := range []uint64{1, 3, 7} { // new zones, then pages of mapped ones
		for k := uint64(0); k < entries; k += stride {
			check(t, put(m, word(k), value))
		}
		s.settle(t)
		if grown := anonymousBytes() - start; grown > allowed {
			t.Errorf("round %d: %d MB stay anonymous, of %d", round, grown>>20, s.image.Stats().UsedBytes>>20)
		}
	}
	checkNoLeak(t, s)
}

// Pages go back to the file under readers, writers and snapshots, with each size of page.
func TestHandingBackIsInvisible(t *testing.T) {
	const keys = 6000
	valueFor := func(key, version uint64) []byte { return bytes.Repeat(word(key<<32|version), 10+int(key%5)*70) }
	path := filepath.Join(t.TempDir(), fileName)
	var versions [keys]atomic.Uint64
	for _, pageSize := range []int32{4 << 10, 16 << 10, 64 << 10, 4 << 10} {
		restore := osmem.SimulatePageSize(pageSize)
		s := must(Open(path, Options{}))
		m := must(s.OpenMap("m", textsType, false))
		write := func(key uint64) error {
			defer versions[key].Add(1)
			return put(m, word(key), valueFor(key, versions[key].Load()+1))
		}
		for key := uint64(m.Tree.Len()); key < keys; key++ {
			check(t, write(key))
		}
		var reader sync.WaitGroup
		var done atomic.Bool
		reader.Go(func() {
			for value := []byte(nil); !done.Load(); {
				key := rand.Uint64N(keys)
				least := versions[key].Load()
				value, _ = m.Tree.Get(word(key), value[:0])
				if len(value) < 8 || !bytes.Equal(value, valueFor(key, max(least, uint64(binary.BigEndian.Uint32(value[4:]))))) {
					t.Errorf("%d-byte pages: key %d is wrong, or older than version %d", pageSize, key, least)
					return
				}
			}
		})
		random, snapshot := rand.New(rand.NewPCG(1, uint64(pageSize))), (*tree.Tree)(nil)
		for round := range scaled(4, 12, 600) {
			if round%4 == 0 {
				snapshot = must(m.Tree.Snapshot())
			}
			var writer sync.WaitGroup
			writer.Go(func() {
				for range 1 + random.IntN(200) {
					if err := write(random.Uint64N(keys)); err != nil {
						t.Error(err)
					}
				}
			})
			s.settle(t)
			if writer.Wait(); round%4 == 3 {
				check(t, errors.Join(snapshot.Check(), snapshot.Close()))
			}
		}
		done.Store(true)
		reader.Wait()
		checkNoLeak(t, s)
		check(t, errors.Join(m.Tree.Check(), s.Close()))
		restore()
	}
}

func bytesRead(t *testing.T) int64 {
	counts, err := os.ReadFile("/proc/self/io")
	if err != nil {
		t.Skip(err)
	}
	return must(strconv.ParseInt(string(regexp.MustCompile(`read_bytes: (\d+)`).FindSubmatch(counts)[1]), 10, 64))
}

func TestGetAfterEvictionReadsAFewPages(t *testing.T) {
	if testing.Short() {
		t.Skip("an emulator passes no advice on")
	}
	path := filepath.Join(t.TempDir(), fileName)
	for _, state := range []string{"written", "opened"} {
		s := must(Open(path, Options{}))
		m := must(s.OpenMap("m", textsType, false))
		for k := uint64(m.Tree.Len()); k < 200_000; k++ {
			check(t, put(m, word(k), make([]byte, 200)))
		}
		s.settle(t)
		check(t, s.file.Sync())
		for slot := arena.Slot(0); slot < s.committed.Slots; slot += arena.MaxRun / page.Size {
			_ = unix.Madvise(unsafe.Slice(&s.node(slot).Bytes()[0], arena.MaxRun), unix.MADV_PAGEOUT)
		}
		s.file.Uncache(0, s.committed.Size())
		before := bytesRead(t)
		_, found := m.Tree.Get(word(100_000), nil)
		read := bytesRead(t) - before
		if check(t, s.Close()); read == 0 {
			t.Skip("this file system keeps its pages")
		} else if !found || read > 256<<10 {
			t.Errorf("in a file just %s, a Get read %d bytes", state, read)
		}
	}
}

// Freeing a slot writes to its page, and here no zone is empty until near the end.
func TestClearKeepsToTheCap(t *testing.T) {
	if testing.Short() {
		t.Skip("an emulator's memory is not the program's")
	}
	var peak atomic.Int64
	dir, random := must(filepath.EvalSymlinks(t.TempDir())), rand.New(rand.NewPCG(1, 1))
	s := must(Open(filepath.Join(dir, fileName), Options{MinProgress: 1 << 30}))
	m := must(s.OpenMap("m", textsType, false))
	for range 10_000 {
		check(t, put(m, word(random.Uint64()), make([]byte, 10_000)))
	}
	check(t, s.Close())

	s = must(Open(filepath.Join(dir, fileName), Options{MaxUnsaved: 8 << 20}))
	defer s.Close()
	start := anonymousBytes()
	defer disk.Intercept(dir, func(op disk.Op, _ string, do func() error) error {
		if op == disk.OpSync { // which take turns
			peak.Store(max(peak.Load(), anonymousBytes()-start))
		}
		return do()
	})()
	if check(t, s.Maps()[0].Tree.Clear()); peak.Load() > 40<<20 {
		t.Errorf("clearing 110 MB took %d MB", peak.Load()>>20)
	}
}
