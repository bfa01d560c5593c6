package osmem

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/edsrzf/mmap-go"

	"github.com/offheap-go/bbtree/internal/realtime"
)

// A closed map keeps its addresses until the collector finds that no reader is
// left. The collector cannot see addresses running out, so it is prompted here.
var (
	lingering atomic.Int64 // bytes that wait for it
	unnoticed atomic.Int64 // of those, how many came since it was last prompted
)

// A Linger accounts for closed mappings until their cleanup has unmapped them.
type Linger struct{ bytes atomic.Int64 }

// Begin notes that mappings of this size have been closed.
func (l *Linger) Begin(bytes int64) {
	l.bytes.Add(bytes)
	lingering.Add(bytes)
	if min(unnoticed.Add(bytes), lingering.Load()) > int64(min(16<<30, addressSpace()/8)) {
		unnoticed.Store(0)
		go runtime.GC()
	}
}

// End notes that they have been unmapped.
func (l *Linger) End() { lingering.Add(-l.bytes.Swap(0)) }

// MapRegion is mmap.MapRegion, but takes back the addresses of closed mappings
// before it gives up.
func MapRegion(f *os.File, size, access, flags int, offset int64) (mmap.MMap, error) {
	mapping, err := mmap.MapRegion(f, size, access, flags, offset)
	if err == nil || lingering.Load() == 0 {
		return mapping, err
	}
	runtime.GC()
	// Cleanups follow in their own time, and may be queued behind one that needs
	// the caller's lock, so the wait has an end.
	for range 200 {
		realtime.Sleep(time.Millisecond)
		settled := lingering.Load() == 0
		if mapping, err = mmap.MapRegion(f, size, access, flags, offset); err == nil || settled {
			break
		}
	}
	return mapping, err
}
