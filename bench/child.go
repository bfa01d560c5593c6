package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/simd"
)

// A job is writes to a file by a child process, whose memory and output are then
// the file's alone, and which can be killed.
type job struct {
	Work       work
	Path       string
	Kernels    simd.Kernels
	ValueBytes int // 0 for uint64 values
	Entries    int // to load, or that the file has
	Steps      int // of work on a loaded file
	Rate       int // steps a second, with each write timed; 0 for full speed, with peaks watched
}

type work string

const (
	loadAscending work = "load-ascending"
	loadRandom    work = "load-random"
	overwriteAny  work = "overwrite"
	churn         work = "churn"   // overwrites, in turn with replacing the oldest key
	awaitKill     work = "endless" // overwrites, which go on after the report
)

// A usage is what a job took, from before Open until after Close.
type usage struct {
	Anonymous, Log, File int64 // peaks
	Written              int64
	Longest              time.Duration // of a write
}

// jobVariable is the environment variable that makes this program a child.
const jobVariable = "BBTREE_BENCH_JOB"

// Only Linux tells of anonymous memory and of bytes written.
const hasProc = runtime.GOOS == "linux"

// run does the job in a child, and returns when that has ended.
func (j job) run() (u usage) {
	child := exec.Command(mustGet(os.Executable()))
	child.Env = append(os.Environ(), jobVariable+"="+string(mustGet(json.Marshal(j))))
	var complaint strings.Builder
	child.Stderr = &complaint
	mustGet(child.StdinPipe()) // open for as long as we live
	report := mustGet(child.StdoutPipe())
	must(child.Start())
	err := json.NewDecoder(report).Decode(&u)
	if j.Work == awaitKill {
		_ = child.Process.Kill() // a child that has ended by itself has complained
	}
	_ = child.Wait() // the report tells of success, since a kill is no failure
	if err != nil || complaint.Len() > 0 {
		must(fmt.Errorf("the child for %s failed (%v): %s", j.Work, child.ProcessState, complaint.String()))
	}
	return u
}

// serveIfChild does not return in a child.
func serveIfChild() {
	text, isChild := os.LookupEnv(jobVariable)
	if !isChild {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1) // the parent has gone
	}()
	if err := serve(text); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(text string) (err error) {
	defer catch(&err)
	var j job
	must(json.Unmarshal([]byte(text), &j))
	defer simd.Use(j.Kernels)()
	if j.ValueBytes == 0 {
		perform(j, scramble)
		return nil
	}
	value := make([]byte, j.ValueBytes)
	mustGet(rand.NewChaCha8([32]byte{}).Read(value))
	perform(j, func(n uint64) []byte {
		binary.LittleEndian.PutUint64(value, n)
		return value
	})
	return nil
}

// scramble is SplitMix64's finalizer. It is one to one, so it gives distinct
// random keys that take no memory.
func scramble(n uint64) uint64 {
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

// perform does a job and reports its usage.
func perform[V any](j job, value func(uint64) V) {
	anonymous, written := procCounter("status", "RssAnon:", 1<<10), procCounter("io", "\nwrite_bytes:", 1)
	anonymousBefore, writtenBefore := anonymous(), written()
	m := mustGet(bbtree.Open[uint64, V](j.Path))
	w := &writer[V]{job: j, m: m, value: value, random: newRand(uint64(j.Steps))}
	var u usage
	if j.Rate > 0 {
		w.work()
		must(m.Close())
	} else {
		peakAnonymous := watch(anonymous)
		peakFile := watch(func() int64 { return mustGet(os.Stat(j.Path)).Size() })
		peakLog := watch(func() int64 { return m.Stats().LogBytes })
		w.work()
		u.Log = peakLog()
		must(m.Close())
		u.File = peakFile()
		u.Anonymous = max(peakAnonymous()-anonymousBefore, 0)
	}
	u.Written = written() - writtenBefore
	u.Longest = w.longest
	u.report()
}

func (u usage) report() { must(json.NewEncoder(os.Stdout).Encode(u)) }

// A writer makes the writes of a job. Its keys are those of the numbers from
// oldest up, scrambled.
type writer[V any] struct {
	job
	m       *bbtree.Map[uint64, V]
	value   func(uint64) V
	random  *rand.Rand
	oldest  uint64
	longest time.Duration
}

func (w *writer[V]) work() {
	switch w.Work {
	case loadAscending:
		w.repeat(w.Entries, w.set)
	case loadRandom:
		w.repeat(w.Entries, func(n uint64) { w.set(scramble(n)) })
	case overwriteAny:
		w.repeat(w.Steps, w.overwrite)
	case churn:
		w.repeat(w.Steps, w.churn)
	case awaitKill:
		w.repeat(w.Steps, w.overwrite)
		usage{}.report()
		for {
			w.repeat(w.Steps, w.overwrite)
		}
	}
	if w.m.Len() != w.Entries {
		must(fmt.Errorf("the map has %d entries, not %d", w.m.Len(), w.Entries))
	}
}

// repeat makes up for late steps, so that a stall does not lower the rate.
func (w *writer[V]) repeat(steps int, step func(n uint64)) {
	begin := time.Now()
	for n := range uint64(steps) {
		if w.Rate > 0 {
			time.Sleep(time.Duration(n)*time.Second/time.Duration(w.Rate) - time.Since(begin))
		}
		step(n)
	}
}

func (w *writer[V]) overwrite(uint64) {
	w.set(scramble(w.oldest + w.random.Uint64N(uint64(w.Entries))))
}

func (w *writer[V]) churn(n uint64) {
	if n%2 == 0 {
		w.overwrite(n)
		return
	}
	w.write(func() { mustGet(w.m.Delete(scramble(w.oldest))) })
	w.set(scramble(w.oldest + uint64(w.Entries)))
	w.oldest++
}

func (w *writer[V]) set(k uint64) {
	v := w.value(w.random.Uint64())
	w.write(func() { must(w.m.Set(k, v)) })
}

func (w *writer[V]) write(call func()) {
	if w.Rate == 0 { // the clock would slow it
		call()
		return
	}
	start := time.Now()
	call()
	w.longest = max(w.longest, time.Since(start))
}

// watch reads a gauge every few milliseconds, until its peak is asked for. Each
// has a goroutine, so that one which waits for a lock delays no other.
func watch(gauge func() int64) (peak func() int64) {
	stop, result := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for tick := time.Tick(2 * time.Millisecond); ; {
			most = max(most, gauge())
			select {
			case <-tick:
			case <-stop:
				result <- max(most, gauge())
				return
			}
		}
	}()
	return func() int64 {
		close(stop)
		return <-result
	}
}

// procCounter returns a gauge of the number after a label in a file of /proc/self.
// It reuses its buffer, since garbage would count as anonymous memory.
func procCounter(name, label string, unit int64) func() int64 {
	if !hasProc {
		return func() int64 { return 0 }
	}
	file, buffer := mustGet(os.Open("/proc/self/"+name)), make([]byte, 16<<10)
	return func() int64 {
		n, err := file.ReadAt(buffer, 0)
		if err != io.EOF {
			must(err)
		}
		_, rest, _ := bytes.Cut(buffer[:n], []byte(label))
		line, _, _ := bytes.Cut(rest, []byte("\n"))
		return unit * mustGet(strconv.ParseInt(string(bytes.Trim(line, "\t kB")), 10, 64))
	}
}
