package main

import (
	"encoding/binary"

	bunt "github.com/tidwall/buntdb"
	bolt "go.etcd.io/bbolt"
)

const (
	bbolt  = "bbolt"
	buntdb = "buntdb"

	perTransaction = 10 * thousand
)

type numbers = batch[uint64, uint64]

// A database is a peer of a file. It reads a whole batch in one transaction.
type database struct {
	name        string
	load, set   func(numbers) // ascending and random keys
	get         func(numbers) uint64
	sync, close func() error
}

func inTransactions(b numbers, commit func(numbers) error) {
	parts := (b.len() + perTransaction - 1) / perTransaction
	for i := range parts {
		must(commit(b.part(i, parts)))
	}
}

// openBolt returns a bbolt that never syncs, and writes in large transactions.
func openBolt(path string) database {
	db := mustGet(bolt.Open(path, 0o600, &bolt.Options{NoSync: true, NoFreelistSync: true, FreelistType: bolt.FreelistMapType}))
	name := []byte("bench")
	put := func(b numbers, fill float64) {
		inTransactions(b, func(b numbers) error {
			return db.Update(func(tx *bolt.Tx) error {
				bucket := mustGet(tx.CreateBucketIfNotExists(name))
				bucket.FillPercent = fill
				space := make([]byte, 0, 16*b.len()) // bbolt keeps these until the commit
				for i, k := range b.keys {
					space = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(space, k), b.values[i])
					entry := space[len(space)-16:]
					must(bucket.Put(entry[:8], entry[8:]))
				}
				return nil
			})
		})
	}
	return database{
		name: bbolt, sync: db.Sync, close: db.Close,
		load: func(b numbers) { put(b, 0.9); must(db.Sync()) },
		set:  func(b numbers) { put(b, bolt.DefaultFillPercent) },
		get: func(b numbers) (sum uint64) {
			must(db.View(func(tx *bolt.Tx) error {
				bucket, key := tx.Bucket(name), make([]byte, 8)
				for _, k := range b.keys {
					binary.BigEndian.PutUint64(key, k)
					if v := bucket.Get(key); v != nil {
						sum += 1 + mark(binary.BigEndian.Uint64(v))
					}
				}
				return nil
			}))
			return sum
		},
	}
}

// openBunt returns a buntdb that syncs every second, as we do, and commits each
// write, so that it too keeps all that returned. It never stops to shrink its log.
func openBunt(path string) database {
	db := mustGet(bunt.Open(path))
	must(db.SetConfig(bunt.Config{SyncPolicy: bunt.EverySecond, AutoShrinkDisabled: true}))
	text := func(n uint64) string { return string(binary.BigEndian.AppendUint64(make([]byte, 0, 8), n)) }
	commit := func(b numbers) error {
		return db.Update(func(tx *bunt.Tx) error {
			for i, k := range b.keys {
				if _, _, err := tx.Set(text(k), text(b.values[i]), nil); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return database{
		name: buntdb, sync: func() error { return nil }, close: db.Close,
		load: func(b numbers) { inTransactions(b, commit) },
		set: func(b numbers) {
			for i := range b.len() {
				must(commit(b.part(i, b.len())))
			}
		},
		get: func(b numbers) (sum uint64) {
			must(db.View(func(tx *bunt.Tx) error {
				for _, k := range b.keys {
					sum += 1 + mark(binary.BigEndian.Uint64([]byte(mustGet(tx.Get(text(k))))))
				}
				return nil
			}))
			return sum
		},
	}
}
