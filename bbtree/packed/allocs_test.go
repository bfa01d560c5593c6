//go:build !race

package packed_test

import "testing"

func TestLookupsDoNotAllocate(t *testing.T) {
	type place struct {
		Last    uint32
		Country [2]byte
	}
	numbers := load[int, int](t, pack(t, series(5000, square)))
	names := load[string, int](t, pack(t, series(5000, named)))
	places := load[uint32, place](t, pack(t, series(5000, func(i int) (uint32, place) { return uint32(3 * i), place{Last: uint32(i)} })))
	name, _ := named(77)
	for what, lookup := range map[string]func(){
		"integer": func() { numbers.Get(77) },
		"string":  func() { names.Get(name) },
		"struct":  func() { places.Get(33) },
		"floor":   func() { places.To(34).Max() },
		"rank":    func() { names.Rank(name) },
	} {
		if n := testing.AllocsPerRun(100, lookup); n != 0 {
			t.Errorf("%s: %v allocations", what, n)
		}
	}
}
