package cli

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the output in testdata and in the manual")

var argument = regexp.MustCompile(`'[^']*'|\S+`)

// TestGolden runs the "$ bbdump" lines of each file in testdata, and compares the
// lines between them with what is printed. An argument such as @root stands for
// a slot of dense.bbt.
func TestGolden(t *testing.T) {
	for _, path := range must(filepath.Glob(filepath.Join(must(os.Getwd()), "testdata", "*.txt"))) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := readGolden(path)
			inFiles(t)
			before := contents()
			compareGolden(t, path, want, transcript(want))
			after := contents()
			for name := range maps.Keys(after) {
				if _, existed := before[name]; !existed && strings.HasPrefix(name, "out") {
					delete(after, name)
				}
			}
			if !maps.Equal(before, after) {
				t.Error("an input was changed, or a stray file was left")
			}
		})
	}
}

func readGolden(path string) string {
	return strings.ReplaceAll(string(must(os.ReadFile(path))), "\r\n", "\n")
}

func compareGolden(t *testing.T, path, want, got string) {
	if *update {
		check(os.WriteFile(path, []byte(got), 0o644))
	} else if got != want {
		t.Errorf("%s\nRun with -update to see the rest, in the diff of %s.", firstDifference(got, want), path)
	}
}

func firstDifference(got, want string) string {
	gotLines, wantLines, i := strings.Split(got+"\n(the end)", "\n"), strings.Split(want+"\n(the end)", "\n"), 0
	for gotLines[i] == wantLines[i] {
		i++
	}
	return fmt.Sprintf("line %d is\n%s\nand was\n%s", i+1, gotLines[i], wantLines[i])
}

func contents() map[string]string {
	files := map[string]string{}
	for _, file := range must(os.ReadDir(".")) {
		files[file.Name()] = string(must(os.ReadFile(file.Name())))
	}
	return files
}

func transcript(script string) string {
	var out strings.Builder
	slots := slotsOf("dense.bbt")
	for line := range strings.Lines(script) {
		command, ok := strings.CutPrefix(line, "$ bbdump")
		if !ok {
			continue
		}
		args := argument.FindAllString(command, -1)
		for i, arg := range args {
			if args[i] = strings.Trim(arg, "'"); arg[0] == '@' {
				args[i] = fmt.Sprint(slots[arg[1:]])
			}
		}
		o := run(args...)
		if out.WriteString(line + o.stdout + o.stderr); o.code != exitOK {
			fmt.Fprintf(&out, "[exit %d]\n", o.code)
		}
		out.WriteString("\n")
	}
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), must(os.Getwd())+string(filepath.Separator), "")
}
