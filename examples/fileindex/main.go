// Command fileindex indexes the files of a directory, or the lines of a text
// file, answers a prefix query, and shows what the index costs the collector.
//
//	go run ./examples/fileindex -prefix src/net/http/
//	go run ./examples/fileindex -lines words.txt -prefix tree
//	go run ./examples/fileindex -db usr.bbt /usr
//
// Lines are counted as grep counts them, blank ones too, but without a byte order
// mark or the \r of \r\n. With -db the index is kept in a file, and the next run
// starts warm.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io"
	"log"
	"os"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

// An index maps each file's path to its size, or each line to how often it occurs.
type index = bbtree.Map[string, uint64]

type options struct {
	dir, lines string
	prefix     string
	show       int
	db         string
	rebuild    bool
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("fileindex: ")
	var o options
	flag.StringVar(&o.lines, "lines", "", "index the lines of `FILE`, not a directory")
	flag.StringVar(&o.prefix, "prefix", "", "list the entries that start with `TEXT`")
	flag.IntVar(&o.show, "n", 10, "list at most `N` entries, or all if N is -1")
	flag.StringVar(&o.db, "db", "", "keep the index in `FILE`, and start from it next time")
	flag.BoolVar(&o.rebuild, "rebuild", false, "replace the index in the -db file")
	flag.Usage = func() {
		fmt.Fprintln(flag.CommandLine.Output(), "usage: fileindex [flags] [DIR]\n\nDIR is the Go installation by default.")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatalf("unexpected argument %q: give one directory, after the flags", flag.Arg(1))
	}
	o.dir = flag.Arg(0)

	out := bufio.NewWriter(os.Stdout)
	err := run(out, o)
	if err = errors.Join(err, out.Flush()); err != nil {
		log.Fatal(printable(err.Error()))
	}
}

func run(out io.Writer, o options) error {
	switch {
	case o.lines != "" && o.dir != "":
		return errors.New("give -lines or a directory, not both")
	case o.rebuild && o.db == "":
		return errors.New("-rebuild needs -db")
	case o.lines == "" && o.dir == "":
		o.dir = build.Default.GOROOT
	}
	src, err := newSource(o.dir, o.lines)
	if err != nil {
		return err
	}
	if o.db != "" {
		return runSaved(out, src, o)
	}

	m := bbtree.New[string, uint64]()
	defer m.Close()
	made, err := src.fill(m)
	if err != nil {
		return err
	}
	report(out, m, made, o)
	return nil
}

// runSaved answers from the -db file, first building the index if it must.
func runSaved(out io.Writer, src source, o options) (err error) {
	start := time.Now()
	db, err := openDatabase(o.db)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.store.Close()) }()
	opening := time.Since(start)

	made, complete := db.origin()
	if complete && !o.rebuild && !made.Source.samePlace(src) {
		return fmt.Errorf("%s indexes %v, not %v: add -rebuild to replace it, or choose another -db", o.db, made.Source, src)
	}
	warm := complete && !o.rebuild && src.unchangedSince(made.Source)
	if !warm {
		if made, err = db.rebuild(src); err != nil {
			return err
		}
	}
	report(out, db.entries, made, o)
	if warm {
		row(out, "opened in", "%v, warm: this is the index of %s (-rebuild renews it)",
			rounded(opening), made.At.Format(time.RFC3339))
	}
	return nil
}
