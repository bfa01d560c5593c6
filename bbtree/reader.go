package bbtree

import (
	"iter"
	"time"
)

// A Reader is any ordered map that can be read: a [Map], a [Snapshot], an
// unsync.Map or a packed.Map. The methods are documented on [Map].
type Reader[K, V any] interface {
	Len() int
	Get(k K) (V, bool)
	Contains(k K) bool
	View(k K, f func(encoded []byte)) bool
	GetMany(keys []K, values []V, found []bool)

	All() iter.Seq2[K, V]
	Backward() iter.Seq2[K, V]
	Keys() iter.Seq[K]
	Values() iter.Seq[V]
	Min() (K, V, bool)
	Max() (K, V, bool)
	Cursor() *Cursor[K, V]

	Span() Span[K, V]
	From(k K) Span[K, V]
	Above(k K) Span[K, V]
	To(k K) Span[K, V]
	Below(k K) Span[K, V]
	Range(lo, hi K) Span[K, V]
	Prefix(p K) Span[K, V]
	Leading(k K, fields int) Span[K, V]
	LeadingPrefix(k K, fields int) Span[K, V]

	Stats() Stats
	Check() error
	Close() error
}

// Stats is the size of a map, and the state of its file. Its bytes are outside the
// Go heap, where neither GOMEMLIMIT nor the runtime's metrics count them.
type Stats struct {
	Entries     int64 // as Len counts them
	Height      int64 // levels of nodes; 0 if the map is empty
	Snapshots   int64 // that are open
	UsedBytes   int64 // of slots, those kept for snapshots included
	MappedBytes int64 // address space of the whole arena, which other maps may share

	// The rest describe the whole store, and are zero for a map without one. The
	// counts and times start when the store is opened.
	FileBytes      int64         // the file's length, its log included
	LogBytes       int64         // of log that a recovery would replay
	UnsavedBytes   int64         // of slots that the next checkpoint is to write
	Checkpoints    int64         // that have been completed
	Syncs          int64         // of the log
	CheckpointTime time.Duration // spent on checkpoints, beside the writers
	SyncTime       time.Duration // spent on syncs of the log
	StallTime      time.Duration // for which writes waited for checkpoints
}
