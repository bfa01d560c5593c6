package packed_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/packed"
)

// Any map yields its entries in the order that a Writer wants.
func Example() {
	sizes := bbtree.New[string, uint64]()
	defer sizes.Close()
	err := errors.Join(sizes.Set("usr/bin/gofmt", 3), sizes.Set("etc/hosts", 1), sizes.Set("usr/bin/go", 7))
	if err != nil {
		log.Fatal(err)
	}

	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	file, err := os.Create(filepath.Join(dir, "sizes.bbp"))
	if err != nil {
		log.Fatal(err)
	}
	w, err := packed.NewWriter[string, uint64](file)
	if err != nil {
		log.Fatal(err)
	}
	for path, size := range sizes.All() {
		if err := w.Add(path, size); err != nil {
			log.Fatal(err)
		}
	}
	if err := errors.Join(w.Close(), file.Close()); err != nil {
		log.Fatal(err)
	}

	m, err := packed.Open[string, uint64](file.Name())
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	for path, size := range m.Prefix("usr/").All() {
		fmt.Println(path, size)
	}
	fmt.Println(m.Rank("usr/bin/go"))
	fmt.Println(m.At(0))
	// Output:
	// usr/bin/go 7
	// usr/bin/gofmt 3
	// 1 true
	// etc/hosts 1 true
}

// A table of ranges is keyed by where each starts. A program would get the
// bytes from go:embed.
func ExampleFromBytes() {
	type Block struct {
		Last    netip.Addr
		Country string
	}
	ip := netip.MustParseAddr

	var file bytes.Buffer
	w, err := packed.NewWriter[netip.Addr, Block](&file)
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		w.Add(ip("192.0.2.0"), Block{ip("192.0.2.255"), "NZ"}),
		w.Add(ip("203.0.113.0"), Block{ip("203.0.113.127"), "PE"}),
		w.Close())
	if err != nil {
		log.Fatal(err)
	}

	blocks, err := packed.FromBytes[netip.Addr, Block](file.Bytes(), packed.Lazy())
	if err != nil {
		log.Fatal(err)
	}
	for _, addr := range []netip.Addr{ip("192.0.2.77"), ip("203.0.113.200")} {
		if _, block, ok := blocks.To(addr).Max(); ok && !block.Last.Less(addr) {
			fmt.Println(addr, block.Country)
		} else {
			fmt.Println(addr, "unknown")
		}
	}
	// Output:
	// 192.0.2.77 NZ
	// 203.0.113.200 unknown
}

func ExampleWriter_Add() {
	w, err := packed.NewWriter[int, string](new(bytes.Buffer))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Add(2, "two"))
	fmt.Println(errors.Is(w.Add(1, "one"), bbtree.ErrOrder))
	fmt.Println(w.Add(3, "three"), w.Close())
	// Output:
	// <nil>
	// true
	// <nil> <nil>
}
