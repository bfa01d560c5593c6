package arena

import (
	"errors"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/osmem"
)

func newArena(t testing.TB, opts ...Option) *Arena {
	a := New(opts...)
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

func words(a *Arena, s Slot) *[SlotSize / 8]uint64 { return (*[SlotSize / 8]uint64)(a.Table().At(s)) }

// fill takes n slots and writes each one's number at both its ends.
func fill(t testing.TB, a *Arena, n int) []Slot {
	t.Helper()
	slots := make([]Slot, n)
	for i := range slots {
		s, _, err := a.Alloc(false)
		if err != nil {
			t.Fatal(err)
		}
		w := words(a, s)
		w[0], w[len(w)-1] = uint64(s), uint64(s)
		slots[i] = s
	}
	return slots
}

func TestLowestFreeSlotComesFirst(t *testing.T) {
	a := newArena(t)
	slots := fill(t, a, 2*chunkSlots+100)
	for i, s := range slots {
		if s != Slot(i+1) || uintptr(a.Table().At(s))%SlotSize != 0 {
			t.Fatalf("allocation %d gave slot %d at %p", i, s, a.Table().At(s))
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
	freed := slots[:1000]
	for _, s := range freed {
		a.Free(s)
	}
	slices.Sort(freed)
	for _, want := range freed {
		s, floor, err := a.Alloc(false)
		if s != want || floor != uint64(freed[len(freed)-1]) || err != nil {
			t.Fatalf("Alloc = %d, %d, %v; want slot %d", s, floor, err, want)
		}
	}
	if got, want := a.Stats(), (Stats{UsedBytes: int64(len(slots)) * SlotSize, MappedBytes: 3 * chunkSize}); got != want {
		t.Errorf("Stats = %+v, want %+v", got, want)
	}
}

func TestAnySlotNumberIsReadable(t *testing.T) {
	a := newArena(t)
	read := func() {
		for _, s := range []Slot{0, chunkSlots - 1, chunkSlots, 1<<32 - 1} {
			if b := unsafe.Slice((*byte)(a.Table().At(s)), 2*SlotSize); s != 0 && slices.Max(b) != 0 {
				t.Errorf("slot %d is not zero", s)
			}
		}
	}
	read()
	fill(t, a, 1)
	read()
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}
	read()
}

func TestLimit(t *testing.T) {
	a := newArena(t, Limit(10*SlotSize+5))
	slots := fill(t, a, 10)
	if _, _, err := a.Alloc(false); !errors.Is(err, fault.ErrFull) {
		t.Fatalf("at the limit: %v", err)
	}
	extra, _, err := a.Alloc(true)
	if err != nil {
		t.Fatalf("past the limit: %v", err)
	}
	a.Free(extra)
	a.Free(slots[3])
	fill(t, a, 1)
}

func TestAllocAllTakesAllOrNone(t *testing.T) {
	a, slots := newArena(t, Limit(8*SlotSize)), make([]Slot, 5)
	if _, err := a.AllocAll(slots, false); err != nil || !slices.Equal(slots, []Slot{1, 2, 3, 4, 5}) {
		t.Fatalf("got %v, %v", slots, err)
	}
	words(a, 6)[0] = 1 << 63 // a free slot of a file may hold anything
	if floor, err := a.AllocAll(slots, false); !errors.Is(err, fault.ErrFull) || floor != 0 || a.Stats().UsedBytes != 5*SlotSize {
		t.Errorf("past the limit: %v, with floor %d and %d bytes in use", err, floor, a.Stats().UsedBytes)
	}
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func TestNonsensicalLimits(t *testing.T) {
	for limit, want := range map[int64]bool{-1: true, 0: true, SlotSize - 1: true, SlotSize: false, 5 << 30: wordSize == 4} {
		if got := panics(func() { New(Limit(limit)) }); got != want {
			t.Errorf("Limit(%d): panic = %v, want %v", limit, got, want)
		}
	}
}

func TestDoubleFreePanics(t *testing.T) {
	a := newArena(t)
	s := fill(t, a, 1)[0]
	a.Free(s)
	if !panics(func() { a.Free(s) }) {
		t.Error("no panic")
	}
}

func TestFailedMapping(t *testing.T) {
	a := newArena(t)
	for range 2 { // the table, then a later chunk
		restore, err := osmem.FailMaps(syscall.ENOMEM), error(nil)
		for i := 0; i < chunkSlots && err == nil; i++ {
			_, _, err = a.Alloc(true)
		}
		restore()
		if !errors.Is(err, fault.ErrFull) || !errors.Is(err, syscall.ENOMEM) {
			t.Fatalf("Alloc: %v", err)
		}
		fill(t, a, 1)
	}
}

func TestTrimSparesSlotsInUse(t *testing.T) {
	for _, page := range []int32{4 << 10, 16 << 10, 64 << 10} {
		restore := osmem.SimulatePageSize(page)
		a := newArena(t)
		var kept []Slot
		for i, s := range fill(t, a, 4*zoneSlots) {
			if i%201 < 3 {
				kept = append(kept, s)
			} else {
				a.Free(s)
			}
		}
		a.Trim()
		restore()
		for _, s := range kept {
			if w := words(a, s); w[0] != uint64(s) || w[len(w)-1] != uint64(s) {
				t.Fatalf("%d-byte pages: slot %d was wiped", page, s)
			}
		}
	}
}

type closerFunc struct{ close func() error }

func (c *closerFunc) Close() error { return c.close() }

func TestCloseClosesAttachedMapsFirst(t *testing.T) {
	a := New()
	s := fill(t, a, 1)[0]
	failure := errors.New("from the map")
	attached := &closerFunc{func() error {
		if words(a, s)[0] != uint64(s) {
			t.Error("the memory went before the map")
		}
		a.Free(s)
		return failure
	}}
	detached := &closerFunc{func() error { t.Error("a detached map was closed"); return nil }}
	if err := errors.Join(a.Attach(attached), a.Attach(detached)); err != nil {
		t.Fatal(err)
	}
	a.Detach(detached)
	if err := a.Close(); !errors.Is(err, failure) {
		t.Errorf("Close: %v", err)
	}
	if err := a.Close(); err != nil {
		t.Errorf("second Close: %v", err)
	}
	if _, _, err := a.Alloc(true); !errors.Is(err, fault.ErrClosed) {
		t.Errorf("Alloc: %v", err)
	}
	if err := a.Attach(attached); !errors.Is(err, fault.ErrClosed) {
		t.Errorf("Attach: %v", err)
	}
	if Shared().Close() == nil {
		t.Error("the shared arena closed")
	}
}

func TestGenerations(t *testing.T) {
	a := New()
	if first, ended, next := a.Generation(), a.Tick(), a.Generation(); first != 1 || ended != 1 || next != 2 {
		t.Errorf("generations %d, %d, %d", first, ended, next)
	}
}

func BenchmarkAllocFree(b *testing.B) {
	a := newArena(b)
	fill(b, a, 50_000)
	for b.Loop() {
		s, _, _ := a.Alloc(false)
		a.Free(s)
	}
}
