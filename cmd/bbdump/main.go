// Bbdump shows what is inside a bbtree file, checks it, and rescues it. It needs
// none of the Go types of the program that wrote the file.
//
// Run "bbdump help" for the commands; docs/bbdump.md is the manual.
package main

import (
	"os"
	"runtime/debug"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/cli"
)

func main() {
	// The data is off the heap, so the heap is tiny, and decoding entries would
	// start a collection every few milliseconds.
	debug.SetGCPercent(800)
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
