// Package docs_test type-checks the Go code in the manual.
//
// A block is a whole program, declarations alone, or statements. A page's
// statements continue one another in a function that returns an error, with the
// usual imports supplied. A line such as
//
//	<!-- go: var m *bbtree.Map[string, int] -->
//
// is a block that readers don't see.
package docs_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	// A change to these must invalidate this test's cached result.
	_ "github.com/offheap-go/bbtree/bbtree/packed"
	_ "github.com/offheap-go/bbtree/bbtree/unsync"
)

const module = "github.com/offheap-go/bbtree/"

var supplied = []string{
	module + "arena", module + "bbtree", module + "bbtree/packed", module + "bbtree/unsync", module + "codec", module + "simd",
	"bufio", "bytes", "cmp", "context", "embed", "encoding/binary", "encoding/json", "errors", "expvar", "fmt", "io", "io/fs",
	"iter", "log", "maps", "math", "net/netip", "os", "path/filepath", "runtime", "runtime/debug", "slices", "strconv",
	"strings", "sync", "time",
}

var (
	codeBlock  = regexp.MustCompile("(?ms)^ *```go\r?\n(.*?)^ *```|^<!-- go:(.*?)-->")
	importLine = regexp.MustCompile(`(?m)^import (?:_ )?(".*")`)
)

// programs returns the Go files that a page's blocks amount to.
func programs(page, text string) []string {
	var files []string
	var imports, declarations, statements strings.Builder
	scopes := 0
	for _, at := range codeBlock.FindAllStringSubmatchIndex(text, -1) {
		start, end := max(at[2], at[4]), max(at[3], at[5])
		code := fmt.Sprintf("//line %s:%d\n%s\n", page, 1+strings.Count(text[:start], "\n"), text[start:end])
		if _, err := parser.ParseFile(token.NewFileSet(), "", code, parser.PackageClauseOnly); err == nil {
			files = append(files, code)
			continue
		}
		for _, line := range importLine.FindAllStringSubmatch(code, -1) {
			fmt.Fprintf(&imports, "import _ %s\n", line[1])
		}
		if code = importLine.ReplaceAllString(code, ""); onlyDeclares(code) {
			declarations.WriteString(code)
		} else {
			statements.WriteString("{\n" + code)
			scopes++
		}
	}
	for _, pkg := range supplied {
		if strings.Contains(text, path.Base(pkg)+".") {
			fmt.Fprintf(&imports, "import %q\n", pkg)
		}
	}
	return append(files, fmt.Sprintf("package page\n%s%s\nfunc _() error {\n%s%sreturn nil\n}\n",
		&imports, &declarations, &statements, strings.Repeat("}\n", scopes)))
}

// onlyDeclares reports whether code declares types or functions, and has no statements.
func onlyDeclares(code string) bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package page\n"+code, 0)
	return err == nil && slices.ContainsFunc(file.Decls, func(d ast.Decl) bool {
		general, ok := d.(*ast.GenDecl)
		return !ok || general.Tok == token.TYPE
	})
}

// compiled reads packages as the go command builds them.
var compiled = importer.ForCompiler(token.NewFileSet(), "gc", func(pkg string) (io.ReadCloser, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.Export}}", pkg)
	list.Stderr = os.Stderr
	name, err := list.Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(name)))
})

func check(page, text string) error {
	var problems []error
	for _, program := range programs(page, text) {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, "", program, 0)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		isFragments := file.Name.Name == "page"
		config := types.Config{Importer: compiled, Error: func(err error) {
			if !isFragments || !strings.Contains(err.Error(), " and not used") {
				problems = append(problems, err)
			}
		}}
		_, _ = config.Check(page, positions, []*ast.File{file}, nil) // Error has seen every error
	}
	return errors.Join(problems...)
}

func needGoCommand(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
}

func TestManualCompiles(t *testing.T) {
	needGoCommand(t)
	for _, pattern := range []string{"../*.md", "../examples/*.md", "*.md"} {
		pages, err := filepath.Glob(pattern)
		if err != nil || len(pages) == 0 {
			t.Fatalf("no pages match %s: %v", pattern, err)
		}
		for _, page := range pages {
			text, err := os.ReadFile(page)
			if err == nil {
				err = check(filepath.Base(page), string(text))
			}
			if err != nil {
				t.Error(err)
			}
		}
	}
}

func TestMistakesAreFound(t *testing.T) {
	needGoCommand(t)
	const start = "<!-- go: var m *bbtree.Map[string, int] -->\n```go\n"
	for code, want := range map[string]string{
		`m.Put("a", 1)`:                     "page.md:3: m.Put undefined",
		`n := m.Get("a")`:                   "assignment mismatch",
		`for range m.All() { ... }`:         "expected statement",
		`func f() int { return "" }`:        "cannot use",
		"package main\nfunc f() { n := 0 }": "declared and not used",
	} {
		if err := check("page.md", start+code+"\n```\n"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", code, err, want)
		}
	}
}
