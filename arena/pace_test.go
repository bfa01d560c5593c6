package arena

import (
	"runtime"
	"runtime/debug"
	"testing"
)

func TestPacerKeepsToGOGC(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	runtime.GC() // so that the heap counts as small
	const large = 100 * paceSlots
	for _, c := range []struct {
		percent     int
		least, used int64
		due         bool
	}{
		{100, 0, paceSlots - 1, false}, {100, 0, 2 * paceSlots, true},
		{100, large, 2*large - 100, false}, {100, large, 2*large + paceSlots, true},
		{300, large, 3 * large, false}, {-1, 0, large, false},
	} {
		debug.SetGCPercent(c.percent)
		if p := (pacer{least: c.least}); p.due(c.used) != c.due || p.due(c.used) {
			t.Errorf("%+v: it is not so, or is due twice", c)
		}
	}
}
