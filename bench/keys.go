package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A generator returns a source of keys, which may repeat itself now and then.
type generator[K any] func(*rand.Rand) func() K

// distinct returns n keys in order.
func distinct[K any](r *rand.Rand, n int, g generator[K], compare func(a, b K) int) []K {
	next := g(r)
	var keys []K
	for len(keys) < n {
		// Repeats are made up for at once, to save sorting again.
		for range n - len(keys) + len(keys)/8 {
			keys = append(keys, next())
		}
		slices.SortFunc(keys, compare)
		keys = slices.CompactFunc(keys, func(a, b K) bool { return compare(a, b) == 0 })
	}
	return choose(r, keys, n)
}

// choose returns up to n elements, picked at random but kept in order.
func choose[T any](r *rand.Rand, all []T, n int) []T {
	if n >= len(all) {
		return all
	}
	chosen := make([]T, 0, n)
	for i, x := range all {
		if r.IntN(len(all)-i) < n-len(chosen) {
			chosen = append(chosen, x)
		}
	}
	return chosen
}

func withValues[K, V any](r *rand.Rand, keys []K, value func(*rand.Rand) V) ([]K, []V) {
	values := make([]V, len(keys))
	for i := range values {
		values[i] = value(r)
	}
	return keys, values
}

type pair[K, V any] struct {
	key   K
	value V
}

func unzip[K, V any](pairs []pair[K, V]) (keys []K, values []V) {
	for _, p := range pairs {
		keys, values = append(keys, p.key), append(values, p.value)
	}
	return keys, values
}

const epoch = 1_700_000_000 // seconds

func uniformKeys(r *rand.Rand) func() uint64 { return r.Uint64 }

func denseKeys(*rand.Rand) func() uint64 {
	var k uint64
	return func() uint64 { k++; return k }
}

// clusteredKeys come in runs of about 500 close numbers, far from one another.
func clusteredKeys(r *rand.Rand) func() uint64 {
	k := r.Uint64()
	return func() uint64 {
		if k += 1 + r.Uint64N(16); r.IntN(500) == 0 {
			k = r.Uint64()
		}
		return k
	}
}

// timestampKeys are the nanoseconds of events that come every millisecond or so.
func timestampKeys(r *rand.Rand) func() uint64 {
	k := uint64(epoch * 1e9)
	return func() uint64 { k += 1 + uint64(r.ExpFloat64()*1e6); return k }
}

func newUUID(high, low uint64, version byte) (u uuid) {
	binary.BigEndian.PutUint64(u[:], high)
	binary.BigEndian.PutUint64(u[8:], low)
	u[6], u[8] = u[6]&0x0f|version<<4, u[8]&0x3f|0x80
	return u
}

func uuid4Keys(r *rand.Rand) func() uuid {
	return func() uuid { return newUUID(r.Uint64(), r.Uint64(), 4) }
}

// uuid7Keys come about ten to a millisecond.
func uuid7Keys(r *rand.Rand) func() uuid {
	millis := uint64(epoch * 1e3)
	return func() uuid {
		millis += count(r.IntN(10) == 0)
		return newUUID(millis<<16|r.Uint64N(1<<16), r.Uint64(), 7)
	}
}

func eventKeys(r *rand.Rand) func() event {
	return func() event { return event{r.Uint32N(200), r.Uint32N(16), epoch*1e6 + r.Int64N(1e12)} }
}

var syllables = strings.Fields(`a al an ar be ca co con de di dis e en er es i ic in ing is la le li
	lo ly ma me mi mo na ne ness no o on or pa per pre pro ra re ri ro s se si ta te ter ti tion to tra u un ver`)

// word joins from least to most syllables.
func word(r *rand.Rand, least, most int) string {
	var w strings.Builder
	for range least + r.IntN(most-least+1) {
		w.WriteString(syllables[r.IntN(len(syllables))])
	}
	return w.String()
}

func oneOf(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func wordKeys(r *rand.Rand) func() string { return func() string { return word(r, 3, 6) } }

// pathKeys wander through packages and their directories.
func pathKeys(r *rand.Rand) func() string {
	var root, dir string
	return func() string {
		if root == "" || r.IntN(120) == 0 {
			root = oneOf(r, "usr/share/doc/", "usr/share/doc/lib", "usr/share/", "usr/include/",
				"usr/lib/x86_64-linux-gnu/", "usr/lib/python3/dist-packages/") + word(r, 2, 5) + "/"
			dir = root
		}
		if r.IntN(12) == 0 {
			dir = root
			for range 1 + r.IntN(3) {
				dir += oneOf(r, "html", "src", "examples", word(r, 2, 5), word(r, 2, 5)) + "/"
			}
		}
		return dir + word(r, 3, 8) + oneOf(r, ".html", ".h", ".png", ".py", ".gz")
	}
}

// urlKeys favour a few of their hosts.
func urlKeys(r *rand.Rand) func() string {
	hosts := make([]string, 5000)
	for i := range hosts {
		hosts[i] = "https://" + oneOf(r, "www.", "www.", "api.", "") + word(r, 2, 5) + ".example/"
	}
	popular := rand.NewZipf(r, 1.1, 1, uint64(len(hosts)-1))
	return func() string {
		return hosts[popular.Uint64()] + oneOf(r, "products/", "articles/", "users/", "search?q=") +
			word(r, 2, 6) + oneOf(r, "/", "-", "?id=") + strconv.Itoa(r.IntN(million))
	}
}

func longPrefixKeys(r *rand.Rand) func() string {
	prefix := strings.Repeat("warehouse/", 20)
	return func() string { return fmt.Sprintf("%s%016x", prefix, r.Uint64()) }
}

// randomRanges returns adjoining ranges that fill about half of the address space.
func randomRanges(r *rand.Rand, n int) []pair[uint32, ipRange] {
	ranges := make([]pair[uint32, ipRange], n)
	var first uint32
	for i := range ranges {
		last := first + r.Uint32N(math.MaxUint32/uint32(n))
		ranges[i] = pair[uint32, ipRange]{first, ipRange{last, [2]byte{'A' + byte(r.IntN(16)), 'A' + byte(r.IntN(16))}}}
		first = last + 1
	}
	return ranges
}
