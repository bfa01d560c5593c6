package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

const sample = "# a comment\n16777216,16777471,AU\n16777472,16778239,CN\n2001:db8::,2001:db8::ff,JP\n"

// start opens db with the tables that have these texts, and asks it about each address.
func start(t *testing.T, db string, texts []string, addresses ...string) (answers []string, warm bool, err error) {
	t.Helper()
	var paths []string
	for _, text := range texts {
		path := filepath.Join(t.TempDir(), "table")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	store, err := bbtree.OpenStore(db)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	ranges, warm, err := openRanges(store, paths)
	if err != nil {
		return nil, false, err
	}
	for _, address := range addresses {
		w := httptest.NewRecorder()
		handler(ranges).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/"+address, nil))
		answers = append(answers, fmt.Sprint(w.Code, " ", w.Body))
	}
	return answers, warm, nil
}

func TestLookups(t *testing.T) {
	windows := "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")
	for address, want := range map[string]string{
		"0.255.255.255":  "404",
		"1.0.0.0":        `200 {"country":"AU","first":"1.0.0.0","last":"1.0.0.255"}`,
		"1.0.0.255":      `200 {"country":"AU"`,
		"1.0.1.0":        `200 {"country":"CN"`,
		"::ffff:1.0.2.3": `200 {"country":"CN"`,
		"1.0.4.0":        "404",
		"::1":            "404",
		"2001:db8::ff":   `200 {"country":"JP"`,
		"2001:db8::100":  "404",
		"1.0.0":          "400",
	} {
		for _, text := range []string{sample, windows} {
			got, _, err := start(t, filepath.Join(t.TempDir(), "db"), []string{text}, address)
			if err != nil || !strings.HasPrefix(got[0], want) {
				t.Errorf("%s: got %q, %v; want %s", address, got, err, want)
			}
		}
	}
}

func TestRestarts(t *testing.T) {
	db := filepath.Join(t.TempDir(), "db")
	for i, step := range []struct {
		tables []string
		warm   bool
		want   string
	}{
		{nil, false, "404"},
		{[]string{sample}, false, "CN"},
		{[]string{sample}, true, "CN"},
		{nil, true, "CN"},
		{[]string{"1.0.0.0,1.0.9.9,FR"}, false, "FR"},
		{[]string{sample}, false, "CN"},
	} {
		got, warm, err := start(t, db, step.tables, "1.0.1.1")
		if err != nil || warm != step.warm || !strings.Contains(got[0], step.want) {
			t.Errorf("start %d: got %q, warm %t, %v; want %s, warm %t", i, got, warm, err, step.want, step.warm)
		}
	}
}

func TestBadTableChangesNothing(t *testing.T) {
	db := filepath.Join(t.TempDir(), "db")
	if _, _, err := start(t, db, []string{sample}); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"# empty":          "has no ranges",
		" \n,,\n":          "has no ranges",
		"1,2,AU\n3;4;AU":   "table:2: want first,last,country",
		"1,4294967296,AU":  "not an IP address",
		"2,1,AU":           "not a range",
		"1,::1,AU":         "not a range",
		"1,2,Australia":    "country code",
		"5,9,AU\n1,5,CN":   "overlaps",
		"5,9,AU\n1,20,CN":  "overlaps",
		"5,9,AU\n9,20,CN":  "overlaps",
		"1,2,AU\n3,4,\"CN": "line 2",
	} {
		if _, _, err := start(t, db, []string{text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
	if got, warm, err := start(t, db, nil, "1.0.0.1"); err != nil || !warm || !strings.Contains(got[0], "AU") {
		t.Errorf("got %q, warm %t, %v; want the first table", got, warm, err)
	}
}

func TestServesAndShutsDown(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	done := make(chan error, 1)
	go func() {
		defer listener.Close()
		done <- run(ctx, listener, filepath.Join(dir, "db"), nil)
	}()

	response, err := http.Get("http://" + listener.Addr().String() + "/10.1.2.3")
	if err != nil {
		t.Fatal(err, <-done)
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(body), `"XB"`) {
		t.Errorf("got %s, %v; want XB", body, err)
	}
	stop()
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	if files, err := os.ReadDir(dir); err != nil || len(files) != 1 {
		t.Errorf("left %v, %v; want one file and no log", files, err)
	}
}
