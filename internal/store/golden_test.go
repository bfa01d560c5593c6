package store_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"math"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/codec"
)

var update = flag.Bool("update", false, "write the golden files again, which only an unreleased format version allows")

// A sample is one map of the golden files.
type sample interface {
	// write sets the entries from lo up to hi.
	write(t *testing.T, s *bbtree.Store, lo, hi int)
	verify(t *testing.T, s *bbtree.Store, count int)
}

type sampleOf[K, V any] struct {
	name    string
	scale   int // entries per unit of lo, hi and count
	entry   func(i int) (K, V)
	options []bbtree.Option
}

func newSample[K, V any](name string, scale int, entry func(i int) (K, V), options ...bbtree.Option) sample {
	return sampleOf[K, V]{name, scale, entry, options}
}

func (g sampleOf[K, V]) write(t *testing.T, s *bbtree.Store, lo, hi int) {
	m := must(bbtree.OpenMap[K, V](s, g.name, g.options...))
	for i := hi*g.scale - 1; i >= lo*g.scale; i-- {
		check(t, m.Set(g.entry(i)))
	}
}

// verify expects the keys to ascend with i.
func (g sampleOf[K, V]) verify(t *testing.T, s *bbtree.Store, count int) {
	m, i := must(bbtree.OpenMap[K, V](s, g.name, append(g.options, bbtree.MustExist())...)), 0
	for k, v := range m.All() {
		if wantKey, want := g.entry(i); fmt.Sprint(k, v) != fmt.Sprint(wantKey, want) || !m.Contains(wantKey) {
			t.Fatalf("map %q, entry %d: got %.80v=%.80v", g.name, i, k, v)
		}
		i++
	}
	if check(t, m.Check()); i != count*g.scale {
		t.Errorf("map %q has %d entries", g.name, i)
	}
}

type everyKey struct {
	Rank   int16  `bbtree:"desc"`
	Name   string `bbtree:"desc"`
	On     bool
	Weight float64
	At     time.Time
	Addr   netip.Addr
	Net    netip.Prefix
	Raw    []byte
	ID     [3]byte
	Pair   [2]uint32
}

type everyValue struct {
	everyKey
	Small   float32
	Count   int
	Tags    []string
	Nothing struct{}
	Cache   int `bbtree:"-"`
}

func everyKeyOf(i int) everyKey {
	return everyKey{
		int16(-i), fmt.Sprint("a\x00", i), i%2 == 0, math.Pi * float64(i-1), time.Unix(int64(i-2)<<33, 5).UTC(),
		netip.AddrFrom4([4]byte{192, 0, 2, byte(i)}), netip.MustParsePrefix("2001:db8::/32"), []byte{0, byte(i)}, [3]byte{1, 2, 3}, [2]uint32{7, 1 << 31},
	}
}

type upperCase struct{}

func (upperCase) Name() string { return "upper" }
func (upperCase) Append(dst []byte, s string) ([]byte, error) {
	return append(dst, strings.ToUpper(s)...), nil
}
func (upperCase) Decode(src []byte) (string, error) { return strings.ToLower(string(src)), nil }

var goldenSamples = []sample{
	newSample("fixed", 2000, func(i int) (uint64, int) { return uint64(i) << 40, -i }),
	newSample("set", 200, func(i int) (int32, struct{}) { return int32(i - 100), struct{}{} }),
	newSample("wide", 20, func(i int) (float32, [100]byte) { return float32(i) - 2.5, [100]byte{99: byte(i)} }),
	newSample("slotted", 200, func(i int) (string, []byte) { return fmt.Sprintf("usr/share/%05d/copyright", i), make([]byte, i%20) }),
	newSample("overflow", 50, func(i int) (string, string) {
		return fmt.Sprintf("%0300d", i), strings.Repeat("v", i%3*200+i%50/49*40_000)
	}),
	newSample("structs", 3, func(i int) (everyKey, everyValue) {
		v := everyValue{everyKey: everyKeyOf(i), Small: 0.5, Count: -i, Tags: []string{"x", ""}}
		return everyKeyOf(i), v
	}),
	newSample("json", 2, func(i int) (uint8, map[string]int) { return uint8(i), map[string]int{"n": i} },
		bbtree.WithValues(codec.JSON[map[string]int]())),
	newSample("binary", 2, func(i int) (int, *url.URL) { return -i, &url.URL{Scheme: "file", Path: fmt.Sprint("/", i)} },
		bbtree.WithKeys(must(codec.KeyBy("negated", func(i int) int { return -i }, func(i int) int { return -i }))),
		bbtree.WithValues(codec.Binary[*url.URL]())),
	newSample("custom", 2, func(i int) (string, string) { return fmt.Sprint("k", i), "v" },
		bbtree.WithKeys[string](upperCase{}), bbtree.WithValues[string](upperCase{})),
}

// writeGolden makes a closed file with one unit of each sample, and then a
// crashed one whose log has a second unit and a record of every other kind.
func writeGolden(t *testing.T) {
	keep := func(path, name string) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		must(w.Write(must(os.ReadFile(path))))
		check(t, w.Close(), os.MkdirAll("testdata", 0o755), os.WriteFile(filepath.Join("testdata", name+".gz"), packed.Bytes(), 0o644))
	}
	path := tempPath(t)
	s := openStore(t, path)
	for _, g := range goldenSamples {
		g.write(t, s, 0, 1)
	}
	fill(t, must(bbtree.OpenMap[int, int](s, "dropped")), 0, 10)
	check(t, s.Close())
	keep(path, "v1-clean.bbt")

	s = openStore(t, path)
	for _, g := range goldenSamples {
		g.write(t, s, 1, 2)
	}
	created := must(bbtree.OpenMap[int, int](s, "created"))
	fill(t, created, 100, 110)
	check(t, created.Clear(), s.Drop("dropped"))
	fill(t, created, 0, 20)
	var batch bbtree.Batch
	created.SetIn(&batch, 20, -20)
	created.DeleteIn(&batch, 6)
	check(t, errorOf(created.DeleteRange(created.Below(5))), errorOf(created.Delete(5)), s.Commit(&batch), s.Sync())
	keep(path, "v1-crashed.bbt")
	keep(path+"-log", "v1-crashed.bbt-log")
}

// Every build must open these files whole. If this test fails, the format has
// changed, and needs a new version.
func TestFormatVersion1(t *testing.T) {
	if *update {
		writeGolden(t)
	}
	dir := t.TempDir()
	for _, name := range []string{"v1-clean.bbt", "v1-crashed.bbt", "v1-crashed.bbt-log"} {
		packed := bytes.NewReader(must(os.ReadFile(filepath.Join("testdata", name+".gz"))))
		check(t, os.WriteFile(filepath.Join(dir, name), must(io.ReadAll(must(gzip.NewReader(packed)))), 0o600))
	}
	clean, crashed := openStore(t, filepath.Join(dir, "v1-clean.bbt")), openStore(t, filepath.Join(dir, "v1-crashed.bbt"))
	for _, g := range goldenSamples {
		g.verify(t, clean, 1)
		g.verify(t, crashed, 2)
	}
	wantRange(t, must(bbtree.OpenMap[int, int](clean, "dropped")), 0, 10)
	if slices.Contains(crashed.Names(), "dropped") {
		t.Error("the dropped map is back")
	}
	wantRange(t, must(bbtree.OpenMap[int, int](crashed, "created")), 7, 21)
}
