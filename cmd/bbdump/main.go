// Bbdump shows what is inside a bbtree file, checks it, and rescues it. It needs
// none of the Go types of the program that wrote the file.
//
// Run "bbdump help" for the commands; docs/bbdump.md is the manual.
package main

import (
	"os"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
