package wholestore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// A record is what a process leaves to the next. It lies in a shared mapping, so
// it survives a kill at any instruction and is not counted as anonymous memory.
type record struct {
	step, refusals atomic.Int64
	lives          int
	phasesBegun    int
	dying          atomic.Bool // the kill is one that the plan asked for

	// Each writer's op, from before the call until the model has its outcome.
	pending [maxWriters]struct {
		op    op
		valid atomic.Bool
	}

	model       model
	backup      model
	backupBytes atomic.Int64 // 0 unless the backup file is whole and matches
}

type journal struct {
	*record
	mapping mmap.MMap
	file    *os.File // which Windows needs until the mapping ends
}

func openJournal(dir string) journal {
	file := must(os.OpenFile(filepath.Join(dir, "journal"), os.O_RDWR|os.O_CREATE, 0o600))
	if must(file.Stat()).Size() == 0 {
		check(file.Truncate(int64(unsafe.Sizeof(record{}))))
	}
	mapping := must(mmap.Map(file, mmap.RDWR, 0))
	// Sound because a record has no pointers, and the mapping is aligned and as large.
	return journal{(*record)(unsafe.Pointer(&mapping[0])), mapping, file}
}

func (j journal) unmap() { check(errors.Join(j.mapping.Unmap(), j.file.Close())) }

func (r *record) begin(writer int, o op) {
	r.pending[writer].op = o
	r.pending[writer].valid.Store(true)
}

func (r *record) end(writer int) { r.pending[writer].valid.Store(false) }

func (r *record) position(p plan) string {
	return fmt.Sprintf("seed %d, phase %d, step %d", p.seed, r.phasesBegun, r.step.Load())
}
