package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/offheap-go/bbtree/internal/disk"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/tree"
	"github.com/offheap-go/bbtree/internal/wal"
)

// Each writer of the victim counts up from where the file says it was. Step n
// puts n under key n%window of its range in one map; every third step is a batch
// that also puts it in a second map. It reports each step that has returned.
const (
	victimEnv = "BBTREE_TEST_VICTIM"
	writers   = 4
	window    = 3 * 100
)

func TestMain(m *testing.M) {
	var path string
	var dieAt int
	if n, _ := fmt.Sscanf(os.Getenv(victimEnv), "%q %d", &path, &dieAt); n == 2 {
		victim(path, dieAt)
	}
	os.Exit(m.Run())
}

func stepKey(writer int, n uint64) []byte { return word(uint64(writer)<<32 | n%window) }

func stepText(n uint64) []byte {
	if n%101 == 0 {
		return bytes.Repeat(word(n), 5000)
	}
	return bytes.Repeat(word(n), 1+int(n%60))
}

// victim writes until it is killed, or kills itself before a given change to the disk.
func victim(path string, dieAt int) {
	var changes sync.Mutex
	disk.Intercept(filepath.Dir(path), func(_ disk.Op, _ string, do func() error) error {
		changes.Lock()
		if dieAt--; dieAt == 0 {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			select {}
		}
		changes.Unlock()
		return do()
	})
	time.AfterFunc(time.Minute, func() { panic("nobody killed the victim") })
	_, _ = os.Stdout.Write([]byte{0})
	for {
		s := must(Open(path, tiny))
		words, texts := must(s.OpenMap("words", wordsType, false)), must(s.OpenMap("texts", textsType, false))
		var running sync.WaitGroup
		for writer, last := range must(lastSteps(s)) {
			running.Go(func() { writeSteps(words, texts, writer, last+1) })
		}
		time.Sleep(rand.N(20 * time.Millisecond))
		if err := s.Close(); err != nil {
			panic(err)
		}
		running.Wait()
	}
}

func writeSteps(words, texts *Map, writer int, n uint64) {
	for ; ; n++ {
		var err error
		if key := stepKey(writer, n); n%3 == 0 {
			records := wal.AppendToBatch(nil, wal.Record{Kind: wal.Put, Map: texts.ID, Key: key, Value: stepText(n)})
			records = wal.AppendToBatch(records, wal.Record{Kind: wal.Put, Map: words.ID, Key: key, Value: word(n)})
			err = tree.Commit([]*tree.Tree{words.Tree, texts.Tree}, records)
		} else {
			err = put(texts, key, stepText(n))
		}
		if errors.Is(err, fault.ErrClosed) {
			return
		} else if err != nil {
			panic(err)
		}
		_, _ = os.Stdout.Write(word(uint64(writer)<<56 | n))
	}
}

// lastSteps returns each writer's last step, having checked that the store has
// exactly the effects of the steps up to it.
func lastSteps(s *Store) (last [writers]uint64, err error) {
	found := content{"words": {}, "texts": {}}
	for name, entries := range contentOf(s) {
		found[name] = entries
		for key, value := range entries {
			last[key[3]] = max(last[key[3]], binary.BigEndian.Uint64([]byte(value)))
		}
	}
	want := content{"words": {}, "texts": {}}
	for writer, end := range last {
		for n := end; n > 0 && n+window > end; n-- {
			key := string(stepKey(writer, n))
			if want["texts"][key] = string(stepText(n)); n%3 == 0 {
				want["words"][key] = string(word(n))
			}
		}
	}
	if found.fingerprint() != want.fingerprint() {
		err = fmt.Errorf("the store does not have exactly the steps up to %v", last)
	}
	return last, err
}

// kill runs a victim and returns the last steps that it reported.
func kill(t *testing.T, path string, dieAt int, after time.Duration) (reported [writers]uint64) {
	child := exec.Command(must(os.Executable()))
	child.Env = append(os.Environ(), fmt.Sprintf("%s=%q %d", victimEnv, path, dieAt))
	var complaints bytes.Buffer
	child.Stderr = &complaints
	reports := bufio.NewReader(must(child.StdoutPipe()))
	check(t, child.Start())
	_, _ = reports.ReadByte() // it has started
	defer time.AfterFunc(after, func() { _ = child.Process.Kill() }).Stop()
	for report := make([]byte, 8); ; {
		if _, err := io.ReadFull(reports, report); err != nil {
			break
		}
		reported[report[0]] = binary.BigEndian.Uint64(report) << 8 >> 8
	}
	if _ = child.Wait(); complaints.Len() > 0 {
		t.Fatalf("the victim failed: %s", &complaints)
	}
	return reported
}

func TestKilledWriterLosesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("emulators cannot always start a child")
	}
	random := rand.New(rand.NewPCG(9, 9))
	var path string
	var returned [writers]uint64
	var steps uint64
	for round := range scaled(0, 40, 1000) {
		// Death comes at a random time, or between two changes to the disk,
		// which the short steps of creating, recovering and closing need.
		dieAt, after := 0, time.Duration(random.Int64N(int64(50*time.Millisecond)))
		if round%2 == 0 {
			dieAt, after = 1+random.IntN(120), 30*time.Second
		}
		if round%8 == 0 {
			path, returned = filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), fileName), [writers]uint64{}
			dieAt = 1 + round/8%16
		}
		reported := kill(t, path, dieAt, after)

		// Reading leaves the recovery to the next victim.
		_, statErr := os.Stat(path)
		s, err := Open(path, Options{ReadOnly: statErr == nil && round%8 != 7})
		if err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		last, err := lastSteps(s)
		if err = errors.Join(err, s.Close()); err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		for writer := range writers {
			if need := max(returned[writer], reported[writer]); last[writer] < need || last[writer] > need+1 {
				t.Fatalf("round %d: writer %d had returned from step %d, and the file ends at %d", round, writer, need, last[writer])
			}
			steps += last[writer] - returned[writer]
		}
		returned = last
	}
	if t.Logf("%d steps survived", steps); steps == 0 {
		t.Error("no victim lived to write")
	}
}
