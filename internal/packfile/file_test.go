package packfile

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/offheap-go/bbtree/internal/entry"
	"github.com/offheap-go/bbtree/internal/fault"
)

func save(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.bbp")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestOpenNamesWhatItRefuses(t *testing.T) {
	empty, foreign := save(t, nil), save(t, bytes.Repeat([]byte("text"), 100))
	for path, want := range map[string]string{
		empty:         "an empty file",
		foreign:       "not a packed file",
		t.TempDir():   "not a regular file",
		empty + ".no": "",
	} {
		_, err := Open(path, false)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("want %q, got %v", want, err)
		}
		if want == "" && !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing file gives %v", err)
		}
	}
	must(t, os.Remove(foreign)) // on Windows, only if no handle is left
}

func TestCloseRacesReads(t *testing.T) {
	eachLevel(t, func(t *testing.T) {
		for k, keys := range []keyShape{keyShapes[0], keyShapes[5], keyShapes[12], keyShapes[13]} {
			m := newModel(rand.New(rand.NewPCG(11, 11)), keys, valueShapes[[]int{0, 4, 3, 7}[k]], 5000)
			path := save(t, m.pack(t))
			for round := range 15 {
				f, err := Open(path, round%2 == 1)
				must(t, err)
				m.closeUnderReaders(t, f, uint64(round))
			}
			must(t, os.Remove(path))
		}
	})
}

func (m model) closeUnderReaders(t *testing.T, f *File, seed uint64) {
	reads := []func(i int) bool{
		func(i int) bool {
			value, found := f.Get(m.keys[i], nil)
			return found && bytes.Equal(value, m.values[i])
		},
		func(i int) bool { return f.Rank(entry.Gap{Key: m.keys[i], Side: entry.Before}) == i },
		func(i int) bool {
			var w Walker
			w.StartAt(f, i)
			for ; i < len(m.keys); i++ {
				if !w.Next() || !bytes.Equal(w.Key, m.keys[i]) || !bytes.Equal(w.Value, m.values[i]) {
					return false
				}
			}
			return true
		},
		func(int) bool {
			if err := f.Check(); err != nil {
				panic(err)
			}
			return true
		},
	}
	// One reader, so that it is running on another core when Close comes.
	read, r := reads[seed/2%4], rand.New(rand.NewPCG(seed, 0))
	started := make(chan struct{})
	var reader sync.WaitGroup
	reader.Go(func() {
		close(started)
		err := panicOf(func() {
			for read(r.IntN(len(m.keys))) {
			}
		})
		if !errors.Is(err, fault.ErrClosed) {
			t.Errorf("round %d: a wrong answer, or the panic %v", seed, err)
		}
	})
	<-started
	must(t, errors.Join(f.Close(), f.Close()))
	reader.Wait()
}
