package cli

import (
	"context"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/cmd/bbdump/internal/survey"
	"github.com/offheap-go/bbtree/page"
)

// probe is appended to a report. It points at every square, and notes what the
// page then says and how many squares are drawn in the colour of damage.
const probe = `<script>
const seen = { title: document.title, text: document.body.innerText, scripts: document.scripts.length, readouts: [], red: 0 };
const box = canvas.getBoundingClientRect();
const red = getComputedStyle(document.querySelector(".use-6") ?? document.body).color;
for (let i = 0; i < count; i++) {
  const x = (i % columns) * side + side / 2, y = Math.floor(i / columns) * side + side / 2;
  canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + x, clientY: box.top + y }));
  seen.readouts.push(readout.textContent);
  const [r, g, b] = canvas.getContext("2d").getImageData(x, y, 1, 1).data;
  seen.red += red === "rgb(" + [r, g, b].join(", ") + ")";
}
document.body.dataset.seen = JSON.stringify(seen);
</script>`

type seen struct {
	Title, Text  string
	Scripts, Red int
	Readouts     []string
}

func browse(t *testing.T, path string) (s seen) {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if testing.Short() || err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs chromium on PATH, and is not short")
	} else if err != nil {
		t.Fatal(err)
	}
	check(os.WriteFile(path, append(must(os.ReadFile(path)), probe...), 0o600))
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it refuses to start otherwise
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(must(filepath.Abs(path))), "/")}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, address.String())...).Output()
	found := regexp.MustCompile(`data-seen="([^"]*)"`).FindSubmatch(dom)
	if err != nil || found == nil {
		t.Fatalf("the page's script did not finish: %v", err)
	}
	check(json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &s))
	return s
}

func TestReportInABrowser(t *testing.T) {
	inFiles(t)
	slots := slotsOf("shop.bbt")
	run("report", "leaf.bbt", "-o", "damaged.html")
	s := browse(t, "damaged.html")
	if s.Red != 2 || len(s.Readouts) != len(must(os.ReadFile("leaf.bbt")))/page.Size {
		t.Errorf("%d of %d squares are marked as damaged", s.Red, len(s.Readouts))
	}
	for role, want := range map[string]string{"leaf": ": damaged", "chain": ": damaged", "root": ": branch, ", "visits": ": leaf, ", "notes": ": cut off"} {
		if got := s.Readouts[slots[role]]; !strings.Contains(got, want) {
			t.Errorf("pointing at the %s slot shows %q", role, got)
		}
	}
	for _, want := range []string{"Damaged: 2 problems", "struct{User string; At time desc}", "≤ key < usr/share/doc/"} {
		if !strings.Contains(s.Text, want) {
			t.Errorf("the page lacks %q:\n%s", want, s.Text)
		}
	}
}

func TestReportKeepsUsersTextAsText(t *testing.T) {
	inFiles(t)
	data := must(os.ReadFile("hostile.bbt"))
	f := must(survey.Open("hostile.bbt"))
	data[f.Node(f.Listings[0].Root).Edge(0).Child*page.Size]++ // so that a separator is listed too
	check(f.Close())
	check(os.WriteFile("hostile.bbt", data, 0o600))
	run("report", "hostile.bbt", "-o", "hostile.html")
	if page := string(must(os.ReadFile("hostile.html"))); regexp.MustCompile(`src=|href="[^#]|url\(|@import`).MatchString(page) {
		t.Error("the page refers to something outside itself")
	}
	s := browse(t, "hostile.html")
	if s.Title != "hostile.bbt · bbdump" || s.Scripts != 2 || !strings.Contains(s.Text, "Map "+show.Safe(hostile)) || !strings.Contains(s.Text, `key < "</title><script>`) {
		t.Errorf("the page has %d scripts, the title %q and the text:\n%s", s.Scripts, s.Title, s.Text)
	}
}
