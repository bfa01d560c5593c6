package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/page"
)

// sample matches a command in the manual, and its output.
var sample = regexp.MustCompile("(?m)^\\$ bbdump(.*)\n((?:(?:[^$`\n].*)?\n)*)")

// TestGoldenManual runs the manual's commands. Output that ends in … there is cut
// to as many lines.
func TestGoldenManual(t *testing.T) {
	path := must(filepath.Abs("../../../../docs/bbdump.md"))
	want := readGolden(path)
	t.Chdir(t.TempDir())
	writeManualsFiles(t)
	compareGolden(t, path, want, sample.ReplaceAllStringFunc(want, func(old string) string {
		parts := sample.FindStringSubmatch(old)
		var terminal strings.Builder
		code := Run(strings.Fields(parts[1]), nil, &terminal, &terminal)
		output := terminal.String()
		if code != exitOK && code != exitDamage {
			t.Errorf("bbdump%s: %s", parts[1], output)
		} else if shown, cut := strings.CutSuffix(parts[2], "…\n"); cut {
			lines := strings.SplitAfter(output, "\n")
			output = strings.Join(lines[:min(len(lines), strings.Count(shown, "\n"))], "") + "…\n"
		}
		return "$ bbdump" + parts[1] + "\n" + output
	}))
}

func manualsPath(i int) string {
	roots := []string{"usr/bin/", "usr/include/", "usr/lib/x86_64-linux-gnu/", "usr/share/doc/"}
	words := strings.Fields("archive cairo crypto font gimp gnome image net perl python qt sound sql tex xml zip")
	name := roots[i%4] + words[i/4%16] + "-" + words[i/64%16]
	if i%4 > 0 {
		name += "/" + words[i/1024%16]
	}
	return fmt.Sprint(name, i/1024)
}

func writeManualsFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := must(bbtree.OpenStore("shop.bbt"))
	// The log borrows more blocks in the background, which would make the slots'
	// numbers vary. With a checkpoint every few kilobytes, it needs none.
	set := func(err error) {
		if check(err); s.Stats().LogBytes > 8<<10 {
			check(s.Checkpoint())
		}
	}
	files, sizes := must(bbtree.OpenMap[string, uint64](s, "files")), []byte("\ufeffpath;size\r\n")
	for n, i := range random.Perm(20_000) {
		size := random.Uint64N(1 << 20)
		if set(files.Set(manualsPath(i), size)); n < 1000 {
			sizes = fmt.Appendf(sizes, "%s;%d\r\n", manualsPath(i), size)
		}
	}
	visits := must(bbtree.OpenMap[visit, hit](s, "visits"))
	users, pages := strings.Fields("alice bob carol dave erin frank grace heidi"), []string{"/", "/docs", "/pricing", "/blog"}
	for i := range int64(20_000) {
		set(visits.Set(visit{users[random.IntN(8)], time.Unix(1.79e9+61*i, 0)}, hit{pages[random.IntN(4)], random.Uint32N(900)}))
	}
	notes := must(bbtree.OpenMap[uint32, string](s, "notes"))
	for i := range uint32(300) {
		set(notes.Set(i, strings.Repeat("note ", random.IntN(600))))
	}
	check(s.Close())
	check(os.WriteFile("sizes.csv", sizes, 0o600))
	succeed(t, "compact", "shop.bbt", "backup.bbt", "--map", "visits")
	succeed(t, "pack", "shop.bbt", "hits.pak", "--map", "visits")

	f, bad := must(survey.Open("shop.bbt")), must(os.ReadFile("shop.bbt"))
	defer f.Close()
	root := f.Node(f.Listings[1].Root)
	branch, leaf := root.Edge(2).Child, f.Node(root.Edge(root.Count()-2).Child).Edge(4).Child
	notesLeaf := f.Node(f.Node(f.Listings[2].Root).Edge(3).Child)
	chains := slices.Collect(notesLeaf.Chains(0, notesLeaf.Count()))
	for _, slot := range []arena.Slot{branch, leaf, chains[0].Head} {
		clear(bad[int(slot)*page.Size:][:page.Size])
	}
	check(os.WriteFile("bad.bbt", bad, 0o600))
}
