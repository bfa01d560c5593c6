package bbtree_test

import (
	"encoding/json"
	"errors"
	"expvar"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/offheap-go/bbtree/bbtree"
)

// A backup is a snapshot written out, while writers go on. It is a file that
// Open takes as it is.
func ExampleStoreSnapshot_WriteTo() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	store, err := bbtree.OpenStore(filepath.Join(dir, "live.bbt"), bbtree.SyncAlways())
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	stock, err := bbtree.OpenMap[string, int](store, "stock")
	if err != nil {
		log.Fatal(err)
	}
	if err := stock.Set("bolts", 40); err != nil {
		log.Fatal(err)
	}

	snapshot := store.Snapshot()
	defer snapshot.Close()
	if err := stock.Set("bolts", 25); err != nil { // too late for the backup
		log.Fatal(err)
	}
	out, err := os.Create(filepath.Join(dir, "backup.bbt"))
	if err != nil {
		log.Fatal(err)
	}
	_, err = snapshot.WriteTo(out)
	if err := errors.Join(err, out.Sync(), out.Close()); err != nil {
		log.Fatal(err)
	}

	backup, err := bbtree.Open[string, int](out.Name(), bbtree.ReadOnly())
	if err != nil {
		log.Fatal(err)
	}
	defer backup.Close()
	fmt.Println(backup.Get("bolts"))
	// Output: 40 true
}

// A service publishes its store's figures and health, which expvar serves as JSON
// at /debug/vars.
func ExampleOnError() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	m, err := bbtree.Open[string, int](filepath.Join(dir, "stock.bbt"), bbtree.OnError(func(err error) {
		log.Println("the stock is not being saved:", err)
	}))
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()

	vars := new(expvar.Map) // a service would use expvar.NewMap("stock")
	vars.Set("stats", expvar.Func(func() any { return m.Stats() }))
	vars.Set("healthy", expvar.Func(func() any { return m.Store().Err() == nil }))

	if err := errors.Join(m.Set("bolts", 40), m.Store().Checkpoint()); err != nil {
		log.Fatal(err)
	}
	var served struct {
		Stats   struct{ Entries, Checkpoints, LogBytes, UnsavedBytes int }
		Healthy bool
	}
	if err := json.Unmarshal([]byte(vars.String()), &served); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", served)
	// Output: {Stats:{Entries:1 Checkpoints:1 LogBytes:0 UnsavedBytes:0} Healthy:true}
}
