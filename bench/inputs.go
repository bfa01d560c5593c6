package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math/rand/v2"

	"github.com/offheap-go/bbtree/bbtree"
)

// An input is a shape of keys and values.
type input struct {
	name string
	traits
	run func(*session, place, traits)
}

type traits struct {
	main    bool // gets every suite, operation and peer
	huge    bool // runs at 10M by default
	inOrder bool // keys arrive nearly sorted, and not at random
	most    int  // entries, if the largest sizes would not fit in memory
	slow    int  // divides the sample, for an input that is slow to work on
}

var inputs = []input{
	{"uniform", traits{main: true, huge: true}, integers(uniformKeys, anyValue)},
	{"dense", traits{}, integers(denseKeys, smallValue)},
	{"clustered", traits{}, integers(clusteredKeys, anyValue)},
	{"timestamps", traits{inOrder: true}, integers(timestampKeys, anyValue)},
	{"value0", traits{}, integers(uniformKeys, func(*rand.Rand) struct{} { return struct{}{} })},
	{"value100", traits{slow: 2}, integers(uniformKeys, bytesValue(100))},
	{"value4000", traits{slow: 20, most: 20 * thousand}, integers(uniformKeys, bytesValue(4000))},
	{"codec", traits{slow: 2}, integers(uniformKeys, anyValue,
		bbtree.WithKeys[uint64](userCodec{}), bbtree.WithValues[uint64](userCodec{}))},
	{"uuid4", traits{slow: 4}, uuids(uuid4Keys)},
	{"uuid7", traits{slow: 4, inOrder: true}, uuids(uuid7Keys)},
	{"struct", traits{slow: 4}, events},
	{"words", traits{slow: 2, main: true}, texts(wordKeys, func(c *config) string { return c.words })},
	{"paths", traits{slow: 2, main: true, huge: true}, texts(pathKeys, func(c *config) string { return c.paths })},
	{"urls", traits{slow: 4}, texts(urlKeys, nil)},
	{"prefix200", traits{slow: 4}, texts(longPrefixKeys, nil)},
	{"geoip", traits{slow: 2}, ipRanges},
}

func integers[V any](keys generator[uint64], value func(*rand.Rand) V, opts ...bbtree.Option) func(*session, place, traits) {
	return func(s *session, p place, t traits) {
		d := newDataset[uint64, V](s, p, t, cmp.Compare[uint64])
		d.options = opts
		d.generate = func(r *rand.Rand, n int) ([]uint64, []V) {
			return withValues(r, distinct(r, n, keys, d.compare), value)
		}
		d.near = func(k uint64) uint64 {
			if p.Input == "dense" { // It has no gaps.
				return k + uint64(p.Size)
			}
			return k + 1
		}
		runOrdered(d)
	}
}

func texts(keys generator[string], file func(*config) string) func(*session, place, traits) {
	return func(s *session, p place, t traits) {
		d := newDataset[string, uint64](s, p, t, cmp.Compare[string])
		d.generate = func(r *rand.Rand, n int) ([]string, []uint64) {
			if file != nil && file(s.config) != "" {
				return withValues(r, choose(r, mustGet(readKeys(file(s.config))), n), smallValue)
			}
			return withValues(r, distinct(r, n, keys, d.compare), smallValue)
		}
		d.near = func(k string) string { return k[:len(k)-1] + "_" }
		runOrdered(d)
	}
}

type uuid [16]byte

func uuids(keys generator[uuid]) func(*session, place, traits) {
	return func(s *session, p place, t traits) {
		d := newDataset[uuid, uint64](s, p, t, func(a, b uuid) int { return bytes.Compare(a[:], b[:]) })
		d.generate = func(r *rand.Rand, n int) ([]uuid, []uint64) {
			return withValues(r, distinct(r, n, keys, d.compare), anyValue)
		}
		d.near = func(k uuid) uuid { k[7]++; return k }
		runMatrix(d, tidwallGenerics(func(a, b pair[uuid, uint64]) bool { return bytes.Compare(a.key[:], b.key[:]) < 0 }))
	}
}

type event struct {
	Tenant, Stream uint32
	At             int64
}

type reading struct {
	Count, Bytes int64
	Mean         float64
}

func events(s *session, p place, t traits) {
	d := newDataset[event, reading](s, p, t, func(a, b event) int {
		return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Stream, b.Stream), cmp.Compare(a.At, b.At))
	})
	d.generate = func(r *rand.Rand, n int) ([]event, []reading) {
		return withValues(r, distinct(r, n, eventKeys, d.compare), func(r *rand.Rand) reading {
			return reading{r.Int64N(1000), r.Int64N(million), r.Float64()}
		})
	}
	d.near = func(k event) event { k.At++; return k }
	runMatrix(d, tidwallGenerics(func(a, b pair[event, reading]) bool {
		if a.key.Tenant != b.key.Tenant {
			return a.key.Tenant < b.key.Tenant
		}
		if a.key.Stream != b.key.Stream {
			return a.key.Stream < b.key.Stream
		}
		return a.key.At < b.key.At
	}))
}

// An ipRange is stored under its first address.
type ipRange struct {
	Last    uint32
	Country [2]byte
}

func ipRanges(s *session, p place, t traits) {
	d := newDataset[uint32, ipRange](s, p, t, cmp.Compare[uint32])
	d.generate = func(r *rand.Rand, n int) ([]uint32, []ipRange) {
		if s.geoip == "" {
			return unzip(randomRanges(r, n))
		}
		return unzip(choose(r, mustGet(readRanges(s.geoip)), n))
	}
	d.near = func(k uint32) uint32 { return k + 1 }
	runMatrix(d, tidwallMaps[uint32, ipRange]())
}

// runOrdered runs the suites on keys that Go can compare with <.
func runOrdered[K cmp.Ordered, V any](d *dataset[K, V]) {
	runMatrix(d, append(tidwallMaps[K, V](), otherPeers(d)...))
	if !d.main {
		return
	}
	switch d := any(d).(type) {
	case *dataset[uint64, uint64]:
		runThreads(d, binary.BigEndian.AppendUint64)
		runSets(d)
		runStores(d)
		runFootprint(d)
		runDump(d)
	case *dataset[string, uint64]:
		runThreads(d, func(dst []byte, k string) []byte { return append(dst, k...) })
		runSets(d)
		runDump(d)
	}
}

func anyValue(r *rand.Rand) uint64   { return r.Uint64() | 1 } // ristretto reads 0 as absent
func smallValue(r *rand.Rand) uint64 { return r.Uint64N(1 << 16) }

func bytesValue(size int) func(*rand.Rand) []byte {
	return func(r *rand.Rand) []byte { return bytes.Repeat([]byte{byte(r.Uint32())}, size) }
}

// A userCodec is a codec that the library knows nothing about.
type userCodec struct{}

func (userCodec) Name() string { return "bench" }

func (userCodec) Append(dst []byte, v uint64) ([]byte, error) {
	return binary.BigEndian.AppendUint64(dst, v), nil
}

func (userCodec) Decode(src []byte) (uint64, error) {
	if len(src) != 8 {
		return 0, errors.New("not 8 bytes")
	}
	return binary.BigEndian.Uint64(src), nil
}
