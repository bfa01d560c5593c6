package arena

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/osmem"
)

// resident returns how many bytes of the arena's slots are in memory.
func resident(t *testing.T, a *Arena) (size int) {
	// qemu may claim larger pages than those that the kernel reports on, and it
	// checks the vector's address by reading up to a zero.
	const most = chunkSize / 4096
	unwritten := []byte{0xff}
	pages := append(bytes.Repeat(unwritten, most), 0)[:most]
	for i := range a.chunks() {
		_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(a.table.chunk(i))), chunkSize, uintptr(unsafe.Pointer(&pages[0])))
		if errno != 0 {
			t.Fatal(errno)
		}
		size += bytes.Count(pages, []byte{1}) * (chunkSize / (len(pages) - bytes.Count(pages, unwritten)))
	}
	return size
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%s never happened", what)
		}
	}
}

func TestFreeMemoryGoesBack(t *testing.T) {
	a := newArena(t)
	slots := fill(t, a, 3*chunkSlots)
	if size := resident(t, a); size < 3*chunkSize {
		t.Fatalf("only %d bytes are resident", size)
	}
	for i, s := range slots {
		if i%512 > 0 {
			a.Free(s)
		}
	}
	eventually(t, "a trim", func() bool { return resident(t, a) <= 3*chunkSize/6 })
	fill(t, a, chunkSlots)
	// A nil check reads the start of a chunk, which maps the kernel's page of zeros there.
	if err := a.Close(); err != nil || resident(t, a) > a.chunks()*zoneSize {
		t.Errorf("after Close, %d bytes are resident: %v", resident(t, a), err)
	}
}

func TestSmallChurnKeepsItsPages(t *testing.T) {
	a := newArena(t)
	slots := fill(t, a, trimSlots/2)
	for _, s := range slots {
		a.Free(s)
	}
	if a.Trim(); resident(t, a) < len(slots)*SlotSize {
		t.Error("pages were released")
	}
}

func mappings(t *testing.T) int {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Count(maps, []byte("\n"))
}

func TestMappingsAreFewAndEnd(t *testing.T) {
	a, before := New(), mappings(t)
	for range 256 << 20 / SlotSize {
		if _, _, err := a.Alloc(false); err != nil {
			t.Fatal(err)
		}
	}
	if added := mappings(t) - before; added > 50 {
		t.Errorf("256 MB took %d mappings", added)
	}
	runtime.KeepAlive(a)
	eventually(t, "the cleanup", func() bool {
		runtime.GC()
		return mappings(t) <= before+8
	})
}

// save writes the staged slots, as a checkpoint does.
func save(t *testing.T, m *Image, slots []Slot) {
	for _, s := range slots {
		m.Stage(s)
	}
	for first, count := range m.StagedRuns() {
		if err := m.file.Write(unsafe.Slice((*byte)(m.table.At(first)), count*SlotSize), int64(first)*SlotSize); err != nil {
			t.Fatal(err)
		}
	}
	m.Settle(true)
}

func TestHandBackChangesNothingThatReadersSee(t *testing.T) {
	for _, pageSize := range []int32{4 << 10, 16 << 10, 64 << 10} {
		t.Cleanup(osmem.SimulatePageSize(pageSize))
		file, err := disk.Open(filepath.Join(t.TempDir(), "image"), os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		m, err := OpenImage(file, 0, 8, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer m.Close()
		m.Track(1<<20, func() {})
		slots := fill(t, m.Arena, 3*zoneSlots-8)
		if err := m.Back(0); err != nil {
			t.Fatal(err)
		}
		// free frees slots that no checkpoint needs any more.
		free := func(slots ...Slot) {
			m.Free(slots...)
			m.Cut()
			m.Release()
		}
		handBack := func(meanwhile func()) {
			if err := m.HandBack(false, func(release func()) bool { meanwhile(); release(); return true }); err != nil {
				t.Fatal(err)
			}
		}
		// The second word is no version, so it shows whether a page went back.
		scribble := func(slots ...Slot) {
			for _, s := range slots {
				words(m.Arena, s)[1] = 1
			}
		}
		save(t, m, slots)
		scribble(slots...)
		const freed, changed, reused, quiet = zoneSlots + 100, zoneSlots + 300, zoneSlots + 701, zoneSlots + 900
		const pending = zoneSlots + 1500
		free(freed)
		m.Free(pending)
		handBack(func() {})
		if got := words(m.Arena, freed)[0]; got != 0 || words(m.Arena, quiet)[1] != 0 || m.Usage().Unsaved != 0 {
			t.Fatalf("the freed slot has version %d, or the zone stayed private", got)
		}
		var kept [1]byte
		if _, err := file.ReadAt(kept[:], pending*SlotSize); err != nil || kept[0] != pending%256 || words(m.Arena, pending)[0] != 0 {
			t.Fatalf("the file has lost a pending slot, or memory shows it as live: %v", err)
		}

		fill(t, m.Arena, 1)
		free(changed+1, reused, quiet+1)
		scribble(changed, quiet, reused-1)
		handBack(func() {
			if taken := fill(t, m.Arena, 2); words(m.Arena, changed)[0] == changed {
				words(m.Arena, changed)[0]++
				m.Free(taken[0])
			}
		})
		got := []uint64{words(m.Arena, freed)[0], words(m.Arena, changed)[0], words(m.Arena, reused)[0], words(m.Arena, quiet)[1]}
		if want := []uint64{freed, changed + 1, reused, 0}; !slices.Equal(got, want) {
			t.Errorf("%d-byte pages: got %d, want %d", pageSize, got, want)
		}
	}
}

func TestOnlyEmptyZonesAreUnmapped(t *testing.T) {
	const slots, kept, emptied = 3 * zoneSlots, zoneSlots + 5, 2*zoneSlots + 5
	path := filepath.Join(t.TempDir(), "image")
	if err := os.WriteFile(path, bytes.Repeat([]byte{1}, slots*SlotSize), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := disk.Open(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	m, err := OpenImage(file, slots, 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	m.Claim(kept)
	m.Claim(emptied)
	m.Track(1<<20, func() {})
	m.Free(emptied)
	m.Cut()
	if m.Release(); m.table.version(kept) == 0 || m.table.version(emptied) != 0 {
		t.Errorf("a slot in use reads %#x, and one of an empty zone %#x", m.table.version(kept), m.table.version(emptied))
	}
}
