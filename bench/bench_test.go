package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	serveIfChild()
	m.Run()
}

func load(t *testing.T, path string) results {
	t.Helper()
	var r results
	if err := r.mergeFile(path); err != nil {
		t.Fatal(err)
	}
	return r
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// tiny measures at the smallest scale.
func tiny(t *testing.T, args ...string) (saved string) {
	t.Helper()
	saved = filepath.Join(t.TempDir(), "saved.json")
	if err := run(append([]string{"-size", "300", "-sample", "200", "-runs", "1", "-json", saved}, args...), io.Discard); err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestEverySuiteRunsAndFeedsTheReports(t *testing.T) {
	tablesPath, chartPath := writeFile(t, ""), writeFile(t, "")
	saved := tiny(t)
	if err := run([]string{"-markdown", tablesPath, "-svg", chartPath, saved}, io.Discard); err != nil {
		t.Fatal(err)
	}
	cells := load(t, saved).Cells
	for _, in := range inputs {
		for _, face := range faceNames {
			for _, op := range readOps {
				want := place{kernelsName(), face, op, in.name, 300}
				if !slices.ContainsFunc(cells, func(c cell) bool { return c.place == want }) {
					t.Errorf("no cell for %v", want)
				}
			}
		}
	}
	tables := string(mustGet(os.ReadFile(tablesPath)))
	for _, s := range targetSections() {
		for _, target := range s.targets {
			mayLack := target.op == "written" || !hasProc && strings.HasPrefix(target.op, "memory-")
			if !mayLack && !strings.Contains(tables, "| "+target.label+" |") {
				t.Errorf("no row for %q", target.label)
			}
		}
	}
	var svg struct {
		Bars []struct{} `xml:"rect"`
	}
	err := xml.Unmarshal(mustGet(os.ReadFile(chartPath)), &svg)
	if want := len(chartPanels) * len(chartRows) * len(chartSeries); err != nil || len(svg.Bars) < want {
		t.Errorf("the chart has %d bars, want %d; error %v", len(svg.Bars), want, err)
	}
}

func TestFiltersAndMerging(t *testing.T) {
	first := tiny(t, "-suite", "map", "-op", "hit|miss", "-input", "dense")
	second := tiny(t, "-suite", "map", "-op", "miss", "-input", "dense", "-peer", "none")
	merged := writeFile(t, "")
	if err := run([]string{"-json", merged, first, second}, io.Discard); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range load(t, merged).Cells {
		got = append(got, fmt.Sprint(c.place, " beside ", len(c.Others)))
	}
	if want := []string{"map hit dense 300 beside 2", "map miss dense 300 beside 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDisagreementFails(t *testing.T) {
	defer func() {
		if _, failed := recover().(failure); !failed {
			t.Error("contenders with different digests were accepted")
		}
	}()
	s := &session{config: &config{runs: 1}, out: io.Discard}
	s.contest(cell{}, 1, timed(func() uint64 { return 1 }).named("one"), timed(func() uint64 { return 2 }).named("two"))
}

func TestTargetsAreJudgedByTheirWorstFigure(t *testing.T) {
	at := func(size int, ours float64) cell {
		return cell{place: place{"go", "s", "op", "in", size}, Ours: ours, Others: figures{tidwall: 12}}
	}
	speed := target{"", "s", "op", group{main: []string{"in"}}, []int{1, 2}, speedAgainst(tidwall), 2, 4}
	cost := speed
	cost.metric, cost.floor, cost.goal = costAgainst(tidwall), 0.5, 0.25
	for want, cells := range map[string][]cell{
		"goal":       {at(1, 3), at(2, 2), at(3, 99)},
		"floor":      {at(1, 3), at(2, 6)},
		"missed":     {at(1, 7), at(2, 1)},
		"other size": {at(3, 1)},
	} {
		for _, target := range []target{speed, cost} {
			if row := target.row(cells); row[4] != want {
				t.Errorf("got %q, want %s", row, want)
			}
		}
	}
}

func TestExcessLeavesOutTheAllowance(t *testing.T) {
	for ours, want := range map[float64]float64{10: 0, 264: 2} {
		if got, ok := excessAgainst(inUse, 64).of(cell{Ours: ours, Others: figures{inUse: 100}}); !ok || got != want {
			t.Errorf("%v gives %v, want %v", ours, got, want)
		}
	}
}

func TestFailureOfAChildIsNamed(t *testing.T) {
	for _, w := range []work{loadRandom, awaitKill} {
		err := func() (err error) {
			defer catch(&err)
			job{Work: w, Path: filepath.Join(t.TempDir(), "absent", "file")}.run()
			return nil
		}()
		if err == nil || !strings.Contains(err.Error(), "absent") {
			t.Errorf("%s: got %v", w, err)
		}
	}
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	var want []string
	for i := range smallest {
		want = append(want, fmt.Sprintf("%d,%d,AU", 1000+2*i, 1001+2*i))
	}
	path := writeFile(t, "\ufeff"+want[7]+"\r\n\r\n \n"+strings.Join(want, "\r\n"))
	if got, err := readKeys(path); err != nil || !slices.Equal(got, want) {
		t.Errorf("readKeys = %q, %v", got, err)
	}
	if got, err := readRanges(path); err != nil || len(got) != smallest || got[0] != (pair[uint32, ipRange]{1000, ipRange{1001, [2]byte{'A', 'U'}}}) {
		t.Errorf("readRanges = %v, %v", got, err)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	for want, args := range map[string][]string{
		":3: want first,last,country": {"-input", "geoip", "-geoip", writeFile(t, "# comment\n1,2,AU\n3,4\n")},
		"has 1 distinct keys":         {"-input", "words", "-words", writeFile(t, "a\na\n")},
		"UTF-16":                      {"-input", "paths", "-paths", writeFile(t, "\xff\xfea\x00")},
		"nothing was measured":        {"-op", "hti"},
		"does not hold saved results": {writeFile(t, "words")},
		"holds no results":            {writeFile(t, "{}")},
	} {
		if err := run(args, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
