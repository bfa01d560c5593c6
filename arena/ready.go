package arena

import "github.com/offheap-go/bbtree/internal/osmem"

// A readier faults zones in, on another processor, before allocation reaches them.
// The first touch of memory is much of the cost of a bulk load, and of the copies
// that follow a checkpoint.
type readier struct {
	next, end int // the zones left to look at
	running   bool
}

// readyAhead is told that allocation has entered a zone.
func (a *Arena) readyAhead(number int) {
	const farthest = 4 // zones, and only in an arena so large that they do not count
	end := number + 1 + min(1+number/32, farthest)
	if end > a.chunks()*chunkZones && a.grow() != nil { // Alloc reports it, when it must
		return
	}
	if a.ready.next, a.ready.end = number+1, end; !a.ready.running && a.findUntouched() {
		a.ready.running = true
		go a.faultIn()
	}
}

// findUntouched moves the readier to a zone that has no pages, if there is one.
func (a *Arena) findUntouched() bool {
	for ; a.ready.next < a.ready.end; a.ready.next++ {
		if z, _ := a.zone(a.ready.next); z.peak == 0 && !z.mapsFile {
			return true
		}
	}
	return false
}

func (a *Arena) faultIn() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for !a.closed && a.findUntouched() {
		z, memory := a.zone(a.ready.next)
		z.peak = 1 // so that a trim takes it back
		a.mu.Unlock()
		osmem.Prefault(memory)
		a.mu.Lock()
		if z.peak == 0 || a.closed { // it was given back meanwhile
			z.release(memory)
		}
	}
	a.ready.running = false
}
