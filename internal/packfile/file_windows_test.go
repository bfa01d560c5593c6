package packfile

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/offheap-go/bbtree/internal/fault"
)

func TestLazyCopiesOnlyWhatItReads(t *testing.T) {
	r := rand.New(rand.NewPCG(18, 18))
	for _, keys := range []keyShape{keyShapes[3], keyShapes[12]} {
		m := newModel(r, keys, valueShapes[3], 20_000)
		path := save(t, m.pack(t))
		f, err := Open(path, true)
		must(t, err)
		m.checkLookup(t, f, m.keys[len(m.keys)/2])
		if copied := len(f.data) - bytes.Count(f.data, []byte{0}); copied > len(f.data)/10 {
			t.Errorf("one lookup copied %d of %d bytes", copied, len(f.data))
		}
		m.check(t, r, f, new(Walker))
		must(t, errors.Join(f.Check(), f.Close(), os.Remove(path)))
	}
}

func TestLazyFileThatIsCutShort(t *testing.T) {
	m := newModel(rand.New(rand.NewPCG(19, 19)), keyShapes[3], valueShapes[0], 5000)
	path := save(t, m.pack(t))
	f, err := Open(path, true)
	must(t, err)
	defer f.Close()
	must(t, os.Truncate(path, 10))
	if err := panicOf(func() { f.Get(m.keys[0], nil) }); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
