package wholestore

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

var (
	seedFlag  = flag.Uint64("seed", 0, "run this seed alone, or with -seeds start from it")
	seedsFlag = flag.Uint64("seeds", 0, "run so many seeds in a row")
)

var chosenSeeds = []uint64{
	7299, // large values at the limit, and a cache
	297,  // a long load by several writers
	1090, // kills on a full disk, with a cap on unsaved bytes
	195,  // small pairs fill a disk, under SyncAlways
	637,  // a limit close to the size of the disk
	4043, // overwrites under SyncAlways and a small cap
}

const lifeEnv = "BBTREE_TEST_LIFE"

func TestMain(m *testing.M) {
	var seed uint64
	var diskDir, scratch string
	if n, _ := fmt.Sscanf(os.Getenv(lifeEnv), "%d %q %q", &seed, &diskDir, &scratch); n == 3 {
		go exitWithParent()
		live(drawPlan(seed), diskDir, scratch)
		return
	}
	m.Run()
}

func seedsToRun() []uint64 {
	if *seedFlag == 0 && *seedsFlag == 0 {
		return chosenSeeds
	}
	seeds := make([]uint64, max(*seedsFlag, 1))
	for i := range seeds {
		seeds[i] = max(*seedFlag, 1) + uint64(i)
	}
	return seeds
}

func TestWholeStore(t *testing.T) {
	for _, seed := range seedsToRun() {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			p := drawPlan(seed)
			switch {
			case testing.Short() && p.disk > 0:
				t.Skip("a small disk needs a child process")
			case testing.Short():
				live(p.shortened(), tempDir(t), t.TempDir())
			case p.disk > 0:
				onSmallDisk(t, p, func(dir string) { supervise(t, p, dir) })
			default:
				supervise(t, p, tempDir(t))
			}
		})
	}
}

// A change to how plans are drawn gives every seed another meaning.
func TestChosenSeedsCoverTheHardCases(t *testing.T) {
	for name, covers := range map[string]func(plan, phase) bool{
		"large values at the limit": func(p plan, ph phase) bool {
			return p.limit > 0 && p.disk == 0 && ph.lean == fill && layouts[ph.table].width == 0 && ph.sizes.least > 16<<10
		},
		"a load beyond the bound on memory": func(p plan, ph phase) bool {
			return p.room() == 0 && p.maxUnsaved == 0 && ph.lean == load && ph.work > loadBound*5/4
		},
		"a kill on a full disk": func(p plan, ph phase) bool {
			return p.disk > 0 && p.limit == 0 && ph.lean == fill && ph.ending == killWriting
		},
		"a cache at the limit":   func(p plan, ph phase) bool { return p.limit > 0 && ph.lean == cache },
		"a cap on unsaved bytes": func(p plan, ph phase) bool { return p.maxUnsaved > 0 && ph.lean == churn },
		"SyncAlways":             func(p plan, ph phase) bool { return p.syncAlways && ph.lean == mix && ph.writers == 1 },
		"several writers":        func(_ plan, ph phase) bool { return ph.writers > 1 },
	} {
		if !slices.ContainsFunc(chosenSeeds, func(seed uint64) bool {
			p := drawPlan(seed)
			return slices.ContainsFunc(p.phases, func(ph phase) bool { return covers(p, ph) })
		}) {
			t.Errorf("no chosen seed has %s", name)
		}
	}
}

// supervise starts one child after another, until one ends without being killed.
func supervise(t *testing.T, p plan, diskDir string) {
	t.Log(p)
	scratch := t.TempDir()
	j := openJournal(scratch)
	defer j.unmap()
	for {
		j.dying.Store(false)
		output, err := newChild(fmt.Sprintf("%s=%d %q %q", lifeEnv, p.seed, diskDir, scratch)).CombinedOutput()
		if len(output) > 0 || err != nil && !j.dying.Load() {
			t.Fatalf("%s: %v; repeat it with -seed %d\n%s", j.position(p), err, p.seed, output)
		}
		if err == nil {
			t.Logf("%d steps, %d refusals, %d kills", j.step.Load(), j.refusals.Load(), j.lives-1)
			return
		}
	}
}

// newChild returns this program again, with a pipe for exitWithParent.
func newChild(env string, args ...string) *exec.Cmd {
	child := exec.Command(must(os.Executable()), args...)
	child.Env = append(os.Environ(), env)
	must(child.StdinPipe())
	return child
}

// exitWithParent keeps a test that times out from leaving a child at work.
func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

// tempDir resolves symbolic links, as disk.Intercept needs.
func tempDir(t *testing.T) string { return must(filepath.EvalSymlinks(t.TempDir())) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
