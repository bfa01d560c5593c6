package arena

import (
	"runtime"
	"runtime/metrics"
)

// A pacer prompts the collections that release forgotten maps. The collector
// cannot see slots, and a program that fills maps may allocate nothing else.
// It keeps to the rule of GOGC, as if the slots were on the heap.
type pacer struct {
	least   int64 // the fewest slots in use since the last prompt
	samples [2]metrics.Sample
}

// paceSlots is the least growth that is worth a collection.
const paceSlots = 64 << 20 / SlotSize

// collectIfDue is for the shared arena. Any other has an owner, who closes it.
func (a *Arena) collectIfDue() {
	if a == shared && a.pace.due(a.used) {
		go runtime.GC()
	}
}

// due reports whether use has grown enough for a collection, and if so starts over.
func (p *pacer) due(used int64) bool {
	if used-p.least < paceSlots {
		return false
	}
	p.samples[0].Name, p.samples[1].Name = "/gc/gogc:percent", "/gc/heap/live:bytes"
	metrics.Read(p.samples[:])
	percent, heap := int64(p.samples[0].Value.Uint64()), int64(p.samples[1].Value.Uint64()/SlotSize)
	if off := percent < 0; off || used-p.least < (p.least+heap)/100*percent {
		return false
	}
	p.least = used
	return true
}
