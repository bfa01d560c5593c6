package survey

import (
	"errors"
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/internal/fault"
	"github.com/offheap-go/bbtree/internal/store"
	"github.com/offheap-go/bbtree/internal/wal"
)

// A Log is what a crashed file's log adds to its checkpoint.
type Log struct {
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
	Whole   bool  `json:"whole"` // it is there, and has everything that was synced

	Created []store.Listing `json:"-"`
	Dropped []wal.MapID     `json:"-"`

	blocks    []int64 // their offsets, if they lie in the store's file
	blockSize int64
}

func (l *Log) String() string {
	text := fmt.Sprintf("%s to replay, %s", show.Some(l.Records, "change"), show.Size(l.Bytes))
	switch {
	case l.Whole:
		return text
	case l.Records > 0:
		return text + ", and then damage"
	}
	return "missing or damaged"
}

// Replay calls apply with each record of the log, up to any damage.
func (f *File) Replay(apply func(wal.Record) error) (bytes int64, err error) {
	log, err := store.OpenLog(f.disk, f.Checkpoint.Commit)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	f.Log.blocks, f.Log.blockSize = log.BlocksInStore(), int64(log.BlockSize)
	from := f.Checkpoint.Position
	end, err := log.Replay(from, func(_ wal.Position, r wal.Record) error { return apply(r) })
	return int64(max(end, from) - from), err
}

func (f *File) readLog() (err error) {
	log := new(Log)
	f.Log = log
	log.Bytes, err = f.Replay(func(r wal.Record) error {
		switch r.Kind {
		case wal.Create:
			mapType, err := store.ParseType(r.Value)
			if err != nil {
				return err
			}
			log.Created = append(log.Created, store.Listing{Name: string(r.Key), ID: r.Map, Type: mapType})
		case wal.Drop:
			log.Dropped = append(log.Dropped, r.Map)
		}
		log.Records++
		return nil
	})
	if log.Whole = err == nil; errors.Is(err, fault.ErrCorrupt) {
		f.found(err)
		return nil
	}
	return err
}

// CurrentListings returns the maps that the store has once its log is replayed.
// Their roots and counts are still those of the checkpoint.
func (f *File) CurrentListings() []store.Listing {
	if f.Log == nil {
		return f.Listings
	}
	slices.Sort(f.Log.Dropped)
	return slices.DeleteFunc(slices.Concat(f.Listings, f.Log.Created), func(l store.Listing) bool {
		_, dropped := slices.BinarySearch(f.Log.Dropped, l.ID)
		return dropped
	})
}
