package bbtree_test

import (
	"errors"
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
