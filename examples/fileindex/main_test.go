package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// prints runs the program, and returns its output with runs of spaces squeezed.
func prints(t *testing.T, o options, wanted ...string) string {
	t.Helper()
	var out strings.Builder
	if err := run(&out, o); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
	return got
}

func fails(t *testing.T, o options, want string) {
	t.Helper()
	var out strings.Builder
	if err := run(&out, o); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
		t.Errorf("got error %v and output %q, want only an error with %q", err, &out, want)
	}
}

func TestDirectory(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a/one": "1", "a/b/three": "333", "ab": "22", "z": ""} {
		write(t, dir, name, text)
	}
	prints(t, options{dir: dir, prefix: "a/", show: -1}, "2 files, 4 bytes in all 3 a/b/three 1 a/one index of", "files 4 SIMD")
	prints(t, options{dir: dir, show: 1}, "3 a/b/three ... and 3 more")
	prints(t, options{dir: dir, prefix: "b"}, "0 files, 0 bytes in all index of")
}

func TestLinesHoweverSaved(t *testing.T) {
	for name, text := range map[string]string{
		"unix":        "té\nx\nta\nté\n",
		"unfinished":  "té\nx\nta\nté",
		"windows":     "\ufeffté\r\nx\r\nta\r\nté\r\n",
		"UTF-16 text": "\xff\xfet\x00\xe9\x00\n\x00x\x00\n\x00t\x00a\x00\n\x00t\x00\xe9\x00\n\x00",
	} {
		t.Run(name, func(t *testing.T) {
			o := options{lines: write(t, t.TempDir(), "f", text), prefix: "t", show: -1}
			prints(t, o, "2 distinct lines, 3 lines in all 1 ta 2 té index of", "distinct lines 3 SIMD")
		})
	}
}

func TestControlBytesAreQuoted(t *testing.T) {
	o := options{lines: write(t, t.TempDir(), "f", "\x1b[2J\n\"a\"\n\xff\n"), show: -1}
	prints(t, o, `1 "\x1b[2J" 1 "\"a\"" 1 "\xff"`)
}

func TestLongLines(t *testing.T) {
	dir, longest := t.TempDir(), strings.Repeat("x", maxLine)
	prints(t, options{lines: write(t, dir, "f", "a\n"+longest+"\r\n")}, "2 distinct lines")
	for _, extra := range []string{"x", longest} {
		fails(t, options{lines: write(t, dir, "f", "a\n"+longest+extra+"\nb\n")}, "f:2: the line is longer than 64 KiB")
	}
}

func TestBadArguments(t *testing.T) {
	dir := t.TempDir()
	file := write(t, dir, "f", "")
	fails(t, options{dir: file}, "use -lines")
	fails(t, options{lines: dir}, "leave out -lines")
	fails(t, options{dir: dir, lines: file}, "not both")
	fails(t, options{dir: dir, rebuild: true}, "needs -db")
	fails(t, options{dir: filepath.Join(dir, "missing")}, "missing")
}

func TestWarmStart(t *testing.T) {
	dir, other := t.TempDir(), t.TempDir()
	write(t, dir, "old", "1")
	o := options{dir: dir, db: filepath.Join(t.TempDir(), "db"), show: -1}
	if got := prints(t, o, "1 old"); strings.Contains(got, "opened in") {
		t.Errorf("the first run was warm: %s", got)
	}
	write(t, dir, "new", "22")
	prints(t, o, "1 files", "1 old", "built in", "opened in", "-rebuild renews it")

	fails(t, options{dir: other, db: o.db}, "add -rebuild")
	fails(t, options{lines: write(t, other, "f", "x"), db: o.db}, "add -rebuild")
	prints(t, o, "1 old", "opened in")

	o.rebuild = true
	prints(t, o, "2 new 1 old")
	o.dir = other
	prints(t, o, "1 files", "1 f index of")
}

func TestChangedFileIsIndexedAgain(t *testing.T) {
	dir := t.TempDir()
	o := options{lines: write(t, dir, "f", "a\n"), db: filepath.Join(dir, "db"), show: -1}
	prints(t, o, "in all 1 a index of")
	prints(t, o, "in all 1 a index of", "opened in")
	write(t, dir, "f", "b\nc\n")
	prints(t, o, "in all 1 b 1 c index of")
}

func TestHalfAnIndexIsNotUsed(t *testing.T) {
	dir := t.TempDir()
	o := options{lines: write(t, dir, "f", "a\n"+strings.Repeat("x", 2*maxLine)), db: filepath.Join(dir, "db")}
	fails(t, o, "longer than")
	fails(t, o, "longer than")
}

func TestAnotherProgramsFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	store, err := bbtree.OpenStore(path)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := bbtree.OpenMap[string, uint64](store, "entries"); err != nil {
		t.Fatal(err)
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	fails(t, options{dir: t.TempDir(), db: path, rebuild: true}, "another program")
}
