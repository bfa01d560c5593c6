package tree

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/offheap-go/bbtree/internal/realtime"
	"github.com/offheap-go/bbtree/page"
)

// A gate lets any number of writers in, or else one caller of Pause. It counts
// entries too, since a writer that leaves is updating a counter anyway.
type gate struct {
	stripes atomic.Pointer[[stripeCount]stripe] // made when two writers first meet
	shut    atomic.Bool
	remains atomic.Int32  // former roots whose nodes are not all obsolete yet
	keeper  yieldingMutex // held from Pause to Resume
	home    atomic.Int64
}

// A counter holds the writers inside in its low bits, and above them the
// entries that writers have added.
const insideBits = 22

const (
	stripeBits  = 6
	stripeCount = 1 << stripeBits
)

type stripe struct {
	counter atomic.Int64
	_       [120]byte
}

func inside(counter int64) int64 { return counter & (1<<insideBits - 1) }

// enter returns the counter that leave needs; with one writer, nil.
func (t *Tree) enter() *atomic.Int64 {
	if !t.shared {
		return nil
	}
	return t.enterShared()
}

func (t *Tree) enterShared() *atomic.Int64 {
	t.raceRelease()
	counter := &t.home
	if stripes := t.stripes.Load(); stripes != nil {
		// The address of a local tells goroutines apart well enough.
		stack := uint64(uintptr(unsafe.Pointer(&counter)) >> 11)
		counter = &stripes[stack*0x9e3779b97f4a7c15>>(64-stripeBits)].counter
		counter.Add(1)
	} else if inside(counter.Add(1)) > 1 {
		t.stripes.CompareAndSwap(nil, new([stripeCount]stripe))
	}
	yield()
	if t.shut.Load() {
		counter.Add(-1)
		t.keeper.Lock() // entering under it, the writer cannot be shut out again
		counter.Add(1)
		t.keeper.Unlock()
	}
	return counter
}

func (t *Tree) leave(counter *atomic.Int64, added int) {
	if counter == nil {
		t.length += int64(added)
		t.writes++
	} else {
		counter.Add(int64(added)<<insideBits - 1)
		t.raceAcquire() // a write reads too: Delete tells whether the key was there
	}
}

// sum adds up the counters.
func (g *gate) sum() int64 {
	sum := g.home.Load()
	if stripes := g.stripes.Load(); stripes != nil {
		for i := range stripes {
			sum += stripes[i].counter.Load()
		}
	}
	return sum
}

// net returns the entries that writers have added, less those removed.
func (g *gate) net() int64 { return g.sum() >> insideBits }

// Pause waits for the writers inside to leave, and keeps others out until
// Resume. Readers go on.
func (g *gate) Pause() {
	g.keeper.Lock()
	g.shut.Swap(true) // not Store, which qemu lets the loads below overtake on an amd64 host
	for tries := 0; inside(g.sum()) != 0; tries++ {
		// On a busy machine a writer may be waiting for this very thread's
		// processor, which only sleeping gives up. See store's BenchmarkGateClosed.
		if backOff(tries); tries >= 100 {
			realtime.Sleep(time.Microsecond)
		}
	}
}

// Resume lets writers in again.
func (g *gate) Resume() {
	g.shut.Store(false)
	g.keeper.Unlock()
}

// latch takes n for writing if it is still at v.
func (t *Tree) latch(n *page.Node, v page.Version) bool {
	yield()
	return !t.shared || n.Latch(v)
}

// latchEarlier is latch for a leaf that was found before entering the gate. The
// tree may have been cleared or closed since, and its old leaves still look live.
func (t *Tree) latchEarlier(leaf *page.Node, v page.Version) bool {
	yield()
	return !t.shared || t.remains.Load() == 0 && leaf.Latch(v)
}

// unlatch releases a node that has not changed.
func (t *Tree) unlatch(n *page.Node, v page.Version) {
	if t.shared {
		n.Unlatch(v)
	}
}

// backOff comes between tries. A latch is held for less time than a few tries
// take, unless its holder needs this processor.
func backOff(tries int) {
	yield()
	if tries >= 8 {
		runtime.Gosched()
	}
}
