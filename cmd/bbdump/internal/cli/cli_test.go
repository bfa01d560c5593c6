package cli

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/packed"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/page"
)

func randomBytes(random *rand.Rand, most int) []byte {
	const awkward = "\x00\x01\t\n\r \"\\,;=+-@a\x7f\xc3\xa9\xff"
	b := make([]byte, random.IntN(most+1))
	for i := range b {
		b[i] = awkward[random.IntN(len(awkward))]
	}
	return b
}

// roundTrip checks that scan and load rebuild a map byte for byte, and that a
// program can open the result, packed or not.
func roundTrip[K, V any](t *testing.T, keyType, valueType string, generate func() (K, V), options ...bbtree.Option) {
	t.Chdir(t.TempDir())
	m := must(bbtree.Open[K, V]("in.bbt", options...))
	for range 300 {
		check(m.Set(generate()))
	}
	entries := m.Len()
	check(m.Close())
	succeed(t, "compact", "in.bbt", "want.bbt")
	same := func(how string) {
		if !bytes.Equal(must(os.ReadFile("got.bbt")), must(os.ReadFile("want.bbt"))) {
			t.Errorf("%s changes a map from %s to %s", how, keyType, valueType)
		}
	}
	for _, format := range []string{"jsonl", "csv", "text"} {
		check(os.WriteFile("rows", []byte(succeed(t, "scan", "in.bbt", "--format", format)), 0o600))
		load := []string{"load", "rows", "got.bbt", "--force", "--key", keyType, "--value", valueType}
		if format == "text" {
			load = append(load, "--format=text", "--header=false")
		}
		succeed(t, load...)
		same(format)
	}
	succeed(t, "pack", "in.bbt", "in.pak")
	succeed(t, "unpack", "in.pak", "got.bbt", "--force")
	same("packing")
	succeed(t, "check", "got.bbt")
	succeed(t, "check", "in.pak")

	m, p := must(bbtree.Open[K, V]("got.bbt", options...)), must(packed.Open[K, V]("in.pak", options...))
	defer m.Close()
	defer p.Close()
	if m.Len() != entries || p.Len() != entries || m.Check() != nil || p.Check() != nil {
		t.Errorf("of %d entries, the store has %d and the packed file %d", entries, m.Len(), p.Len())
	}
}

func TestRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	roundTrip(t, "[]byte", "string", func() ([]byte, string) {
		return append(randomBytes(random, 1<<random.IntN(10)), 'k'), string(randomBytes(random, 1<<random.IntN(12)))
	})
	roundTrip(t, "string", "struct{}", func() (string, struct{}) { return string(randomBytes(random, 2)), struct{}{} })
	roundTrip(t, "int64", "float64", func() (int64, float64) {
		return int64(random.Uint64()), math.Float64frombits(random.Uint64() | 0x7ff<<52*random.Uint64N(2))
	})
	roundTrip(t, `codec "reversed"`, "bool", func() (uint16, bool) { return uint16(random.Uint32()), random.IntN(2) == 0 }, bbtree.WithKeys(reversed{}))
	type tree struct {
		Addr netip.Addr
		Kids []tree
	}
	roundTrip(t, "struct{User string; At time desc}", "struct{Addr ipaddr; Kids []^2}", func() (visit, tree) {
		return visit{string(randomBytes(random, 5)), time.Unix(random.Int64N(1<<40), random.Int64N(1e9))},
			tree{netip.IPv6Loopback(), make([]tree, random.IntN(3))}
	})
}

func TestEntriesThatDoNotDecodeAreDamage(t *testing.T) {
	t.Chdir(t.TempDir())
	s := must(store.Open("bad.bbt", store.Options{}))
	m := must(s.OpenMap("flags", store.Type{Key: "key string", Value: "value struct{On bool}", Layout: page.LayoutFor(-1, 1)}, false))
	for key, value := range maps.All(map[string]byte{"good": 1, "bad": 7}) {
		must(m.Tree.Apply(&tree.Change{Key: []byte(key), Value: []byte{value}}))
	}
	check(s.Close())
	succeed(t, "pack", "bad.bbt", "bad.pak")
	for _, path := range []string{"bad.bbt", "bad.pak"} {
		if o := run("check", path); o.code != exitDamage || !strings.Contains(o.stdout, "the entry bad: its value: field On") {
			t.Errorf("check %s: %+v", path, o)
		}
		if o := run("scan", path); o.code != exitDamage || o.stdout != "good\ttrue\n" {
			t.Errorf("scan %s: %+v", path, o)
		}
	}
}

func TestOutputNeverReplacesAFileThatCameMeanwhile(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := output{path: "out"}.write(func(io.Writer) error { return os.WriteFile("out", []byte("theirs"), 0o600) })
	if files := contents(); !errors.Is(err, fs.ErrExist) || !maps.Equal(files, map[string]string{"out": "theirs"}) {
		t.Errorf("got %v, and the files %q", err, files)
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOnlyAClosedPipeEndsQuietly(t *testing.T) {
	inFiles(t)
	for cause, want := range map[error]int{syscall.EPIPE: exitOK, syscall.ENOSPC: exitFailure} {
		var stderr strings.Builder
		code := Run([]string{"scan", "hits.pak"}, nil, failingWriter{cause}, &stderr)
		if code != want || (stderr.Len() == 0) != (want == exitOK) {
			t.Errorf("after %v, scan exits with %d and says %q", cause, code, &stderr)
		}
	}
}

var everyCommand = [][]string{
	{"info"}, {"stats"}, {"check"}, {"tree", "--map=sizes", "--depth=9"}, {"scan", "--map=sizes"}, {"scan", "--map=notes", "-r"},
	{"get", "--map=sizes", "--trace", sizeKey(100)}, {"page", "9"}, {"report", "-f", "-o", "out"},
	{"compact", "-f", "out"}, {"pack", "--map=visits", "-f", "out"}, {"unpack", "-f", "out"}, {"salvage", "-f", "out"},
}

func runOn(path string, command []string) outcome {
	return run(append([]string{command[0], path}, command[1:]...)...)
}

func TestMissingInputIsNotCreated(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, command := range everyCommand {
		for _, path := range []string{"missing", "."} {
			if o := runOn(path, command); o.code != exitFailure || len(contents()) > 0 {
				t.Errorf("%s %s: %+v", command[0], path, o)
			}
		}
	}
}

var rounds = flag.Int("rounds", 50, "how many files TestAnyBytes tries")

// TestAnyBytes changes bytes at random, and then makes the checksums hold, so
// that the readers meet what only a hostile file has.
func TestAnyBytes(t *testing.T) {
	inFiles(t)
	shop, files := must(os.ReadFile("shop.bbt")), *rounds
	if testing.Short() {
		files = 10
	}
	for seed := range uint64(files) {
		random, data := rand.New(rand.NewPCG(seed, 3)), bytes.Clone(shop)
		var slot arena.Slot
		for range 1 + random.IntN(4) {
			var n page.Node
			slot = store.HeaderSlots + arena.Slot(random.IntN(len(shop)/page.Size-store.HeaderSlots))
			copy(n.Bytes()[:], data[int(slot)*page.Size:])
			n.Bytes()[8+random.IntN([]int{24, 120, page.Size - 8}[random.IntN(3)])] ^= 1 << random.IntN(8)
			if random.IntN(4) > 0 {
				n.Seal(slot)
			}
			copy(data[int(slot)*page.Size:], n.Bytes()[:])
		}
		check(os.WriteFile("any.bbt", data, 0o600))
		for _, command := range append([][]string{{"page", fmt.Sprint(slot)}}, everyCommand...) {
			o := runOn("any.bbt", command)
			if o.code == exitFailure || strings.ContainsAny(o.stdout+o.stderr, "\x00\x1b\r") {
				t.Fatalf("seed %d: %q: %+v", seed, command, o)
			}
		}
		if run("check", "any.bbt").code == exitOK {
			succeed(t, "compact", "any.bbt", "out", "-f") // which the library's own Open must accept
		}
	}
}
