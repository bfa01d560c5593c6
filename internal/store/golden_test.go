package store_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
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
	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/disk/disksim"
)

// A sample is one map of the golden files.
type sample interface {
	verify(t *testing.T, s *bbtree.Store, count int)
}

type sampleOf[K, V any] struct {
	name    string
	scale   int // entries per unit of count
	entry   func(i int) (K, V)
	options []bbtree.Option
}

func newSample[K, V any](name string, scale int, entry func(i int) (K, V), options ...bbtree.Option) sample {
	return sampleOf[K, V]{name, scale, entry, options}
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

// Every build must open these files whole. The closed one has one unit of each
// sample. The crashed one's log has a second, and a record of every other kind.
func TestFormatVersion1(t *testing.T) {
	clean, crashed := unpackGolden(t, "v1-clean.bbt"), unpackGolden(t, "v1-crashed.bbt", "v1-crashed.bbt-log")
	for _, path := range []string{clean, crashed} {
		before := must(disksim.Read(filepath.Dir(path)))
		verifyGolden(t, openStore(t, path, bbtree.ReadOnly()), path == crashed)
		if !must(disksim.Read(filepath.Dir(path))).Equal(before) {
			t.Errorf("a reader changed %s", path)
		}
		s := openStore(t, path)
		fill(t, must(bbtree.OpenMap[int, int](s, "new")), 0, 10)
		crashedAgain := crashCopy(t, path)
		verifyGolden(t, s, path == crashed)
		for _, upgraded := range []string{path, crashedAgain} {
			s := openStore(t, upgraded)
			wantRange(t, must(bbtree.OpenMap[int, int](s, "new")), 0, 10)
			verifyGolden(t, s, path == crashed)
		}
		if files := must(os.ReadDir(filepath.Dir(path))); len(files) != 1 {
			t.Errorf("the directory has %v", files)
		}
	}
}

func TestFormatVersion1Stream(t *testing.T) {
	s := openStore(t, tempPath(t))
	check(t, s.Restore(bytes.NewReader(must(os.ReadFile(unpackGolden(t, "v1-clean.bbt"))))))
	verifyGolden(t, s, false)
}

func TestFormatVersion1NeedsItsLog(t *testing.T) {
	_, err := bbtree.OpenStore(unpackGolden(t, "v1-crashed.bbt"))
	if wantError(t, err, bbtree.ErrCorrupt); !strings.Contains(err.Error(), "v1-crashed.bbt-log is missing") {
		t.Errorf("the error does not name the log: %v", err)
	}
}

func TestPowerCutsWhileFormatVersion1IsRecovered(t *testing.T) {
	path, scratch := unpackGolden(t, "v1-crashed.bbt", "v1-crashed.bbt-log"), t.TempDir()
	random, images := rand.New(rand.NewPCG(1, 1)), []disksim.Image(nil)
	d := must(disksim.Watch(filepath.Dir(path), func(d *disksim.Disk, op disk.Op, _ string) error {
		if op != disk.OpWrite {
			images = append(images, must(d.PowerCut(random)))
		}
		return nil
	}))
	check(t, openStore(t, path).Close())
	d.Stop()
	for _, image := range images {
		check(t, image.Write(scratch))
		verifyGolden(t, openStore(t, filepath.Join(scratch, filepath.Base(path)), bbtree.ReadOnly()), true)
	}
}

// unpackGolden puts files in a directory of their own, and returns the path of the first.
func unpackGolden(t *testing.T, names ...string) string {
	dir := filepath.Dir(tempPath(t))
	for _, name := range names {
		packed := bytes.NewReader(must(os.ReadFile(filepath.Join("testdata", name+".gz"))))
		check(t, os.WriteFile(filepath.Join(dir, name), must(io.ReadAll(must(gzip.NewReader(packed)))), 0o600))
	}
	return filepath.Join(dir, names[0])
}

// verifyGolden checks a store against the golden files, and closes it.
func verifyGolden(t *testing.T, s *bbtree.Store, crashed bool) {
	t.Helper()
	units := 1
	if crashed {
		units = 2
		wantRange(t, must(bbtree.OpenMap[int, int](s, "created")), 7, 21)
	} else {
		wantRange(t, must(bbtree.OpenMap[int, int](s, "dropped")), 0, 10)
	}
	for _, g := range goldenSamples {
		g.verify(t, s, units)
	}
	if crashed && slices.Contains(s.Names(), "dropped") {
		t.Error("the dropped map is back")
	}
	check(t, s.Close())
}
