// Command geoip is an HTTP service that finds the country of an IP address.
//
//	go run ./examples/geoip /usr/share/tor/geoip /usr/share/tor/geoip6
//	curl localhost:8080/1.0.0.1
//
// The tables are in the format of Debian's tor-geoipdb. They are loaded into the
// -db file once, and again only when they change. With no tables it serves what
// that file holds, or at first a made-up table of 10.0.0.0/8.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/examples/internal/serve"
)

func main() {
	address := flag.String("listen", "localhost:8080", "the `address` to serve on")
	db := flag.String("db", "geoip.bbt", "the `file` that keeps the ranges")
	flag.Usage = func() {
		fmt.Fprintln(flag.CommandLine.Output(), "usage: geoip [flags] [TABLE...]")
		flag.PrintDefaults()
	}
	flag.Parse()

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := serve.Interrupted()
	defer stop()
	if err := run(ctx, listener, *db, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, listener net.Listener, db string, tables []string) (err error) {
	start := time.Now()
	store, err := bbtree.OpenStore(db)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	ranges, warm, err := openRanges(store, tables)
	if err != nil {
		return err
	}
	log.Printf("%d ranges ready in %v (warm: %t); serving http://%s/ADDRESS",
		ranges.Len(), time.Since(start).Round(time.Microsecond), warm, listener.Addr())
	return serve.Until(ctx, listener, handler(ranges))
}

func handler(ranges *rangeMap) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{address...}", func(w http.ResponseWriter, r *http.Request) {
		address, err := netip.ParseAddr(r.PathValue("address"))
		if err != nil {
			http.Error(w, "ask for an IP address, as in /10.1.2.3: "+err.Error(), http.StatusBadRequest)
			return
		}
		address = address.Unmap().WithZone("")

		// Only the last range that starts at or below the address can hold it.
		first, rest, ok := ranges.To(address).Max()
		if !ok || rest.Last.Less(address) {
			http.Error(w, "no range holds "+address.String(), http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer{rest.Country, first, rest.Last}) // it fails only if the client has left
	})
	return mux
}

type answer struct {
	Country string     `json:"country"`
	First   netip.Addr `json:"first"`
	Last    netip.Addr `json:"last"`
}
