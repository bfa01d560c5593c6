package store_test

import (
	"math/rand/v2"
	"os"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

// These tests check the bounds that docs/files.md states. Those that wait for the
// store's timers do so in a synctest bubble, where a wait takes no time.

const mib = 1 << 20

// megabytes returns how much to write: less under an emulator or the race detector.
func megabytes(ordinary int) int {
	if testing.Short() {
		return ordinary / 4 * mib
	}
	return ordinary * mib
}

func TestLoadIsSavedAsItGoes(t *testing.T) {
	m, value := open[int, []byte](t, tempPath(t)), make([]byte, 900)
	for k := range megabytes(100) / len(value) {
		if check(t, m.Set(k, value)); k%100 > 0 {
			continue
		}
		if s := m.Stats(); max(s.LogBytes, s.UnsavedBytes) > 32*mib {
			t.Fatalf("after %d writes: %+v", k, s)
		}
	}
	if s := m.Stats(); s.Checkpoints == 0 || s.CheckpointTime == 0 {
		t.Errorf("the checkpoints do not show: %+v", s)
	}
}

func TestFileShrinksWhileOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file cannot be cut while its log is mapped")
	}
	type blobs = bbtree.Map[int, []byte]
	for name, thin := range map[string]func(*blobs) error{
		"Clear":     (*blobs).Clear,
		"the first": func(m *blobs) error { return errorOf(m.DeleteRange(m.Range(0, m.Len()/20*19))) },
		"scattered": func(m *blobs) error { return errorOf(m.DeleteFunc(func(k int, _ []byte) bool { return k%20 > 0 })) },
	} {
		synctest.Test(t, func(t *testing.T) {
			path, value := tempPath(t), make([]byte, 100)
			m := open[int, []byte](t, path)
			for k := range megabytes(60) / len(value) {
				check(t, m.Set(k, value))
			}
			check(t, thin(m))
			entries := m.Len()
			time.Sleep(9 * time.Second)
			s := m.Stats()
			if size := must(os.Stat(path)).Size(); size != s.FileBytes || size > 2*s.UsedBytes+4*mib {
				t.Errorf("%s: the file has %d bytes, with %+v", name, size, s)
			}
			if copied := open[int, []byte](t, crashCopy(t, path)); copied.Len() != entries {
				t.Errorf("%s: %d entries are left, of %d", name, copied.Len(), entries)
			}
			check(t, m.Check())
		})
	}
}

// The value's copy is as far up the file as the value was.
func TestCloseEndsThoughAValueCannotMoveDown(t *testing.T) {
	mustEnd(t)
	path := tempPath(t)
	m := open[int, []byte](t, path, bbtree.WithMaxUnsaved(mib))
	check(t, m.Set(0, make([]byte, mib/2)), m.Set(1, make([]byte, 4*mib)), m.Store().Checkpoint(), errorOf(m.Delete(0)), m.Close())
	if size := must(os.Stat(path)).Size(); size > 9*mib || len(must2(open[int, []byte](t, path).Get(1))) != 4*mib {
		t.Errorf("the file has %d bytes, or the value has changed", size)
	}
}

// Saving them would write a node, or a page of the disk, for each.
func TestSlowOverwritesStayInTheLog(t *testing.T) {
	skipIfShort(t)
	synctest.Test(t, func(t *testing.T) {
		m, entries := open[int, int](t, tempPath(t)), megabytes(32)/16
		fill(t, m, 0, entries)
		check(t, m.Store().Checkpoint())
		before, random := m.Stats(), rand.New(rand.NewPCG(1, 1))
		time.Sleep(time.Second / 2) // so that the writes come between the syncs
		for range 60 {
			for range 1000 {
				check(t, m.Set(random.IntN(entries), 0))
			}
			time.Sleep(time.Second)
		}
		s := m.Stats()
		if s.Checkpoints > before.Checkpoints || s.Syncs < before.Syncs+59 {
			t.Errorf("a minute took the store from %+v to %+v", before, s)
		}
		time.Sleep(9 * time.Second)
		if s := m.Stats(); s.UnsavedBytes > 0 || s.LogBytes > 0 {
			t.Errorf("the idle store has %+v", s)
		}
	})
}

func TestMaxUnsavedHoldsWhateverIsWritten(t *testing.T) {
	const most = 2 * mib
	path, random := tempPath(t), rand.New(rand.NewPCG(1, 1))
	m, checkpoints := open[int, []byte](t, path, bbtree.WithMaxUnsaved(most)), int64(0)
	for i := 0; checkpoints < int64(megabytes(60)/mib); i++ {
		size := 200
		if i%1000 == 0 {
			size = 300_000
		}
		check(t, m.Set(random.Int(), make([]byte, size)))
		s := m.Stats()
		if checkpoints = s.Checkpoints; s.UnsavedBytes > most {
			t.Fatalf("after %d writes: %+v", i, s)
		}
	}
	check(t, m.Set(-1, make([]byte, 3*most)), m.Set(-2, nil))
	if s := m.Stats(); s.StallTime == 0 || s.UnsavedBytes > most {
		t.Errorf("after a value larger than the cap: %+v", s)
	}
	check(t, m.Check(), m.Clear(), m.Close())
	if _, err := bbtree.Open[int, []byte](path, bbtree.WithMaxUnsaved(mib-1)); err == nil {
		t.Error("too small a cap was accepted")
	}
}
