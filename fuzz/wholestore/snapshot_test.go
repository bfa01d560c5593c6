package wholestore

import (
	"bufio"
	"os"
	"slices"

	"github.com/offheap-go/bbtree/bbtree"
)

const maxSnapshots = 3

type snapshot struct {
	*bbtree.StoreSnapshot
	tables [tableCount]table // the handles through which it is read
	want   [tableCount][]cell
}

func (w *writer) takeSnapshot() {
	if len(w.snapshots) == maxSnapshots {
		w.closeSnapshot()
	}
	s := snapshot{tables: w.tables, want: w.model.clone()}
	w.mustDo("Snapshot", func() error {
		s.StoreSnapshot = w.store.Snapshot()
		return nil
	})
	w.snapshots = append(w.snapshots, s)
}

// closeSnapshot checks any one of the snapshots, and closes it.
func (w *writer) closeSnapshot() {
	if len(w.snapshots) == 0 {
		return
	}
	i := w.random.IntN(len(w.snapshots))
	for table := range tableCount {
		w.verifySnapshot(&w.snapshots[i], table)
	}
	w.mustDo("closing a snapshot", w.snapshots[i].Close)
	w.snapshots = slices.Delete(w.snapshots, i, i+1)
	w.spent += w.readingEffort()
}

func (w *writer) closeSnapshots() {
	for len(w.snapshots) > 0 {
		w.closeSnapshot()
	}
}

func (w *writer) verifySnapshot(s *snapshot, table int) {
	if t := s.tables[table]; t != nil {
		w.mustDo("reading a snapshot of "+layouts[table].name, func() error { return t.compare(s.want[table], s.StoreSnapshot) })
	}
}

// forgetInSnapshots checks a map's snapshots for the last time, before its handle closes.
func (w *writer) forgetInSnapshots(table int) {
	for i := range w.snapshots {
		w.verifySnapshot(&w.snapshots[i], table)
		w.snapshots[i].tables[table] = nil
	}
}

func (w *writer) backUp() {
	if !w.complete() {
		return
	}
	w.backupBytes.Store(0)
	for table := range tableCount {
		w.backup.copyTable(&w.model, table)
	}
	file := must(os.Create(w.backupPath))
	defer file.Close()
	w.mustDo("WriteTo", func() error {
		s := w.store.Snapshot()
		defer s.Close()
		bytes, err := s.WriteTo(file)
		if err == nil {
			w.backupBytes.Store(bytes)
		}
		return err
	})
	w.spent += w.readingEffort()
}

func (w *writer) restore(o op) {
	bytes := w.backupBytes.Load()
	if bytes == 0 || !w.complete() {
		return
	}
	file := must(os.Open(w.backupPath))
	defer file.Close()
	restore := w.store.Restore
	if o.kind == opRestoreMap {
		restore = w.tables[o.table].Restore
	}
	// For a moment it holds the old entries, the new ones and the stream.
	w.bounds.notePeak(w.figures().used + 2*bytes)
	w.begin(w.id, o)
	if w.judged(o, demand{bytes: bytes}, func() error { return restore(bufio.NewReader(file)) }) == nil {
		w.restoreModel(o)
	}
	w.end(w.id)
	w.spent += bytes + checkpointEffort
	w.verify()
}

// restored returns the maps that a restore replaces.
func (o op) restored() (tables []int) {
	for table := range tableCount {
		if o.kind == opRestoreStore || table == o.table {
			tables = append(tables, table)
		}
	}
	return tables
}

func (l *life) restoreModel(o op) {
	for _, table := range o.restored() {
		l.model.copyTable(&l.backup, table)
	}
}

func (l *life) differsFromBackup(table int) bool {
	return l.tables[table] == nil || l.tables[table].compare(l.backup.cells(table), nil) != nil
}
