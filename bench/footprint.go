package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

// This part of the stores suite measures what a file takes of memory and disk
// while it is written, and its recovery. Children do the writing.

const (
	inUse = "in-use"

	// The amounts of work are in proportion to the size. These figures are for 10M.
	loadedPerEntry = 100 // bytes, so 1 GB
	turnovers      = 4   // steps of a churn for each entry, to span several checkpoints

	churnValue = 1100          // bytes
	churnShare = 20            // of the size, so 500,000 values
	churnRate  = 10 * thousand // steps a second, so 11 MB
	churnTime  = time.Minute

	trickleRate = thousand
	trickleTime = 90 * time.Second
)

func runFootprint(d *dataset[uint64, uint64]) {
	if !d.isLargest() {
		return
	}
	s := &stores{dataset: d, path: filepath.Join(d.dir, "footprint.bbt")}
	s.weighLoad("ascending", job{Work: loadAscending, Entries: s.entriesToLoad(16)})
	s.weighLoad("500", job{Work: loadRandom, ValueBytes: 500, Entries: s.entriesToLoad(500)})
	s.weighLoad("900", job{Work: loadRandom, ValueBytes: 900, Entries: s.entriesToLoad(900)})

	pairs := job{Entries: s.Size}
	if hasProc && s.selected("memory-overwrite") {
		u, used := s.onLoaded(pairs.of(overwriteAny, turnovers*pairs.Entries, 0))
		s.recordAgainstUse("memory-overwrite", u.Anonymous, used)
	}
	if s.selected("file-churn") {
		u, used := s.onLoaded(pairs.of(churn, turnovers*pairs.Entries, 0))
		s.recordAgainstUse("file-churn", u.File, used)
	}
	large := job{ValueBytes: churnValue, Entries: s.Size / churnShare}
	if s.selected("file-churn-1100") {
		u, used := s.onLoaded(large.of(churn, turnovers*large.Entries, 0))
		s.recordAgainstUse("file-churn-1100", u.File, used)
	}
	if s.selected("longest-1100") {
		u, _ := s.onLoaded(large.of(churn, s.steps(churnRate, churnTime), churnRate))
		s.recordAlone("longest-1100", "ns", float64(u.Longest))
	}
	if s.selected("recover") {
		s.timeRecovery(pairs)
	}
	if hasProc && s.selected("written") {
		steps := s.steps(trickleRate, trickleTime)
		// A file system in memory counts nothing, which is no result.
		if u, _ := s.onLoaded(pairs.of(overwriteAny, steps, trickleRate)); u.Written > 0 {
			s.recordAlone("written", "B", float64(u.Written)/float64(steps))
		}
	}
}

// of returns the job of doing other work on the same entries.
func (j job) of(w work, steps, rate int) job {
	return job{Work: w, ValueBytes: j.ValueBytes, Entries: j.Entries, Steps: steps, Rate: rate}
}

func (s *stores) entriesToLoad(entryBytes int64) int {
	return int(int64(s.Size) * loadedPerEntry / entryBytes)
}

// steps returns how many steps fill a time that is given for 10M entries.
func (s *stores) steps(rate int, full time.Duration) int {
	return 1 + int(float64(rate)*full.Seconds()*float64(s.Size)/(10*million))
}

func (s *stores) inChild(j job) usage {
	j.Path, j.Kernels = s.path, s.kernels
	return j.run()
}

func (s *stores) recordAlone(op, unit string, x float64) {
	if s.selected(op) {
		s.recordAs(s.inUnit(op, unit), "file", figures{"file": x})
	}
}

func (s *stores) recordAgainstUse(op string, bytes, used int64) {
	s.recordAs(s.inUnit(op, "B"), "file", figures{"file": float64(bytes), inUse: float64(used)})
}

func (s *stores) weighLoad(name string, j job) {
	memory, log := "memory-"+name, "log-"+name
	if !s.selected(memory, log) {
		return
	}
	u := s.inChild(j)
	must(os.Remove(s.path))
	if hasProc {
		s.recordAlone(memory, "B", float64(u.Anonymous))
	}
	s.recordAlone(log, "B", float64(u.Log))
}

// onLoaded does a job on a new file of its entries. It returns the bytes in use
// after a reopen too, when none are kept for a checkpoint.
func (s *stores) onLoaded(j job) (u usage, used int64) {
	s.inChild(j.of(loadRandom, 0, 0))
	u = s.inChild(j)
	if j.ValueBytes == 0 {
		used = usedBytes[uint64](s.path)
	} else {
		used = usedBytes[[]byte](s.path)
	}
	must(os.Remove(s.path))
	return u, used
}

func usedBytes[V any](path string) int64 {
	m := mustGet(bbtree.Open[uint64, V](path))
	used := m.Stats().UsedBytes
	must(m.Close())
	return used
}

// timeRecovery records the slowest Open after a kill. The kills come at uneven
// moments, so that they meet different phases of the checkpoints.
func (s *stores) timeRecovery(pairs job) {
	moments := []float64{0.1, 0.3, 0.55, 0.9, 1.3, 1.9, 2.9} // overwrites for each entry
	s.inChild(pairs.of(loadRandom, 0, 0))
	defer s.remove()
	entries := s.arrival()
	memory := s.openMap()
	defer memory.stop()
	r := s.newRace(s.at("stores", "recover"))
	r.runs = len(moments)
	for run, moment := range moments {
		s.inChild(pairs.of(awaitKill, int(moment*float64(pairs.Entries)), 0))
		r.heat()
		r.time("file", run, 1, s.openAndCount)
		must(s.file.Close())
		if s.peer.MatchString(reinsertion) {
			memory.clear()
			r.time(reinsertion, run, 1, func() uint64 { return memory.loops["set"](entries) })
		}
	}
	times := r.times()
	for _, t := range r.tallies["file"] {
		times["file"] = max(times["file"], float64(t.elapsed))
	}
	s.recordAs(s.inUnit("recover", "ns"), "file", times)
}
