package bbtree_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/offheap-go/bbtree/bbtree"
)

func ExampleOpen() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	for range 2 { // two runs of a program
		runs, err := bbtree.Open[string, int](filepath.Join(dir, "runs.bbt"))
		if err != nil {
			log.Fatal(err)
		}
		count, _ := runs.Get("total")
		fmt.Println("earlier runs:", count)
		if err := runs.Set("total", count+1); err != nil {
			log.Fatal(err)
		}
		if err := runs.Close(); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// earlier runs: 0
	// earlier runs: 1
}

// A batch keeps a map and its index consistent, even across a crash.
func ExampleOpenStore() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	store, err := bbtree.OpenStore(filepath.Join(dir, "users.bbt"))
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	names, err := bbtree.OpenMap[int, string](store, "names")
	if err != nil {
		log.Fatal(err)
	}
	ids, err := bbtree.OpenMap[string, int](store, "ids")
	if err != nil {
		log.Fatal(err)
	}

	var batch bbtree.Batch
	names.SetIn(&batch, 7, "ada")
	ids.SetIn(&batch, "ada", 7)
	if err := store.Commit(&batch); err != nil {
		log.Fatal(err)
	}
	fmt.Println(store.Names(), store.Stats().Entries)
	// Output: [ids names] 2
}

func ExampleMap_Restore() {
	primary := bbtree.New[string, int]()
	defer primary.Close()
	if err := primary.Set("answer", 42); err != nil {
		log.Fatal(err)
	}

	var backup bytes.Buffer
	snapshot := primary.Snapshot()
	defer snapshot.Close()
	if _, err := snapshot.WriteTo(&backup); err != nil {
		log.Fatal(err)
	}

	replica := bbtree.New[string, int]()
	defer replica.Close()
	if err := replica.Restore(&backup); err != nil {
		log.Fatal(err)
	}
	fmt.Println(replica.Get("answer"))
	// Output: 42 true
}
