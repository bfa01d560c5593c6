package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/packed"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/codec"
	"github.com/offheap-go/bbtree/page"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type outcome struct {
	stdout, stderr string
	code           int
}

func run(args ...string) outcome {
	var stdout, stderr strings.Builder
	code := Run(args, strings.NewReader("piped,1\n"), &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), code}
}

func succeed(t *testing.T, args ...string) (stdout string) {
	t.Helper()
	o := run(args...)
	if o.code != exitOK {
		t.Fatalf("%q exits with %d: %s", args, o.code, o.stderr)
	}
	return o.stdout
}

type visit struct {
	User string
	At   time.Time `bbtree:"desc"`
}

type hit struct {
	Path   string
	Millis uint32
}

// reversed is a codec that bbdump cannot know.
type reversed struct{}

func (reversed) Name() string { return "reversed" }

func (reversed) Append(dst []byte, v uint16) ([]byte, error) {
	return binary.BigEndian.AppendUint16(dst, ^v), nil
}

func (reversed) Decode(src []byte) (uint16, error) { return ^binary.BigEndian.Uint16(src), nil }

const hostile = "</title><script>document.title='owned'</script>\x1b[2J\"&amp;\\N"

func sizeKey(i int) string { return fmt.Sprintf("usr/share/doc/pkg%03d/file%d", i/4, i%4) }

func fillShop(s *bbtree.Store) {
	sizes := must(bbtree.OpenMap[string, uint64](s, "sizes"))
	for i := range 200 {
		check(sizes.Set(sizeKey(i*77%200), uint64(i*77%200)))
	}
	visits := must(bbtree.OpenMap[visit, hit](s, "visits"))
	for i, user := range []string{"alice", "bob", "alice", "alice, jr", "al"} {
		check(visits.Set(visit{user, time.Date(2026, 3, 1+i, 12, 0, 0, 0, time.UTC)}, hit{"/docs", uint32(10 * i)}))
	}
	squares := must(bbtree.OpenMap[int32, int64](s, "squares"))
	for i := range int32(5) {
		check(squares.Set(i-2, int64((i-2)*(i-2))))
	}
	notes := must(bbtree.OpenMap[uint16, []string](s, "notes", bbtree.WithKeys(reversed{}), bbtree.WithValues(codec.JSON[[]string]())))
	check(notes.Set(1, []string{"short"}))
	check(notes.Set(2, []string{strings.Repeat("long ", 250)}))
}

var version1Dir = must(filepath.Abs("../../../../internal/store/testdata"))

// version1 returns a file that was written in format 1.
func version1(name string) []byte {
	zipped := must(os.ReadFile(filepath.Join(version1Dir, name+".gz")))
	return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(zipped)))))
}

// inFiles runs the test in a new directory of files in every state.
func inFiles(t *testing.T) {
	t.Chdir(must(filepath.EvalSymlinks(t.TempDir())))
	write := func(name string, data []byte) { check(os.WriteFile(name, data, 0o600)) }

	s := must(bbtree.OpenStore("shop.bbt"))
	fillShop(s)
	check(s.Close())
	shop := must(os.ReadFile("shop.bbt"))

	write("open.bbt", shop)
	s = must(bbtree.OpenStore("open.bbt"))
	t.Cleanup(func() { check(s.Close()) })
	sizes, late := must(bbtree.OpenMap[string, uint64](s, "sizes")), must(bbtree.OpenMap[string, bool](s, "late"))
	var batch bbtree.Batch
	sizes.DeleteIn(&batch, sizeKey(0))
	late.SetIn(&batch, "logged", true)
	check(s.Commit(&batch))
	check(s.Drop("squares"))
	check(s.Sync())
	crashed := must(os.ReadFile("open.bbt"))
	write("crashed.bbt", crashed)
	clear(crashed[2*page.Size:][:page.Size]) // the log's two headers
	clear(crashed[6*page.Size:][:page.Size])
	write("logless.bbt", crashed)
	write("v1.bbt", version1("v1-crashed.bbt"))
	write("v1.bbt-log", version1("v1-crashed.bbt-log"))

	slots := slotsOf("shop.bbt")
	destroy := func(name string, slots ...arena.Slot) {
		data := bytes.Clone(shop)
		for _, slot := range slots {
			copy(data[int(slot)*page.Size:], bytes.Repeat([]byte{0xff}, 16))
		}
		write(name, data)
	}
	destroy("leaf.bbt", slots["leaf"], slots["chain"])
	destroy("root.bbt", slots["root"], slots["leaf"])
	destroy("mirror.bbt", 0)
	destroy("header.bbt", 0, 4)
	destroy("catalog.bbt", slots["catalog"])
	write("cut.bbt", shop[:len(shop)-1500])
	// Only in a compact copy are a slot's unused bytes the same on every machine.
	succeed(t, "compact", "shop.bbt", "dense.bbt")
	torn := must(os.ReadFile("dense.bbt"))
	torn[slotsOf("dense.bbt")["chain"]*page.Size+page.HeaderSize]++
	write("torn.bbt", torn)
	write("empty.bbt", nil)
	write("foreign.txt", bytes.Repeat([]byte("not a store\n"), 1000))

	s2 := must(bbtree.OpenStore("hostile.bbt"))
	text := must(bbtree.OpenMap[string, string](s2, hostile))
	for i, key := range []string{"", "=1+1", "-2", "tab\there", "\xff\x00", `"quoted"`, "é, ü"} {
		check(text.Set(key, []string{"@SUM(A1)", "\x1b]0;title\a"}[i%2]))
	}
	for i := range 8 {
		check(text.Set(fmt.Sprint(hostile, i), strings.Repeat(".", 200)))
	}
	check(s2.Close())

	var pak bytes.Buffer
	w := must(packed.NewWriter[string, hit](&pak))
	for i := range 300 {
		check(w.Add(sizeKey(i), hit{"/docs", uint32(i * i)}))
	}
	check(w.Close())
	write("hits.pak", pak.Bytes())
	pak.Bytes()[pak.Len()/2] ^= 1
	write("damaged.pak", pak.Bytes())

	write("visits.csv", []byte("\ufeffMillis;User;At;Path\r\n7;bob;2026-01-02;/\r\n;;;\r\n9;Zoë;2026-01-01T08:00:00+02:00;\"/a;b\"\r\n"))
	write("twice.csv", []byte("name,size\na,1\nb,2\na,1\nb,3\n"))
}

// slotsOf finds some slots of the shop by their role.
func slotsOf(path string) map[string]arena.Slot {
	f := must(survey.Open(path))
	defer f.Close()
	sizes, notes := f.Listings[0].Root, f.Listings[3].Root
	_, chain := f.Node(notes).Value(0)
	return map[string]arena.Slot{
		"root": sizes, "leaf": f.Node(sizes).Edge(1).Child, "visits": f.Listings[1].Root, "squares": f.Listings[2].Root,
		"notes": notes, "chain": f.Node(chain.Head).Next(), "catalog": f.Checkpoint.Commit.Catalog.Head,
	}
}
