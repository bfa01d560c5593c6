// Command ttlcache is an HTTP cache whose entries expire, and survive restarts.
//
//	go run ./examples/ttlcache
//	curl -X PUT -d hello 'localhost:8080/cache/greeting?ttl=30s'
//	curl localhost:8080/cache/greeting
//	curl localhost:8080/debug/vars
package main

import (
	"cmp"
	"context"
	"errors"
	"expvar"
	"flag"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/examples/internal/serve"
)

func main() {
	address := flag.String("listen", "localhost:8080", "the `address` to serve on")
	db := flag.String("db", "ttlcache.bbt", "the `file` that keeps the cache")
	limit := flag.Int64("limit", 1<<30, "refuse new entries beyond this many `bytes`")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q", flag.Arg(0))
	}
	if err := run(*address, *db, *limit); err != nil {
		log.Fatal(err)
	}
}

func run(address, db string, limit int64) (err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	c, err := openCache(db, bbtree.WithLimit(limit))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.store.Close()) }()
	expvar.Publish("cache", expvar.Func(c.stats))

	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	ctx, stop := serve.Interrupted()
	defer stop()
	sweeper.Go(func() { sweepUntil(ctx, c) })

	log.Printf("%d entries; serving http://%s/cache/KEY", c.entries.Len(), listener.Addr())
	return serve.Until(ctx, listener, handler(c))
}

func sweepUntil(ctx context.Context, c *cache) {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if err := c.sweep(); err != nil {
				log.Print("sweeping: ", err)
			}
		}
	}
}

func handler(c *cache) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /debug/vars", expvar.Handler())
	mux.HandleFunc("GET /cache/{key...}", func(w http.ResponseWriter, r *http.Request) {
		value, found := c.get(r.PathValue("key"))
		serve.WriteValue(w, value, found)
	})
	mux.HandleFunc("PUT /cache/{key...}", func(w http.ResponseWriter, r *http.Request) {
		ttl, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("ttl"), "1h"))
		if err != nil || ttl <= 0 {
			http.Error(w, "ttl must be a duration above zero, such as 30s", http.StatusBadRequest)
		} else if value, ok := serve.ReadValue(w, r); ok {
			serve.WriteOutcome(w, c.set(r.PathValue("key"), value, ttl))
		}
	})
	mux.HandleFunc("DELETE /cache/{key...}", func(w http.ResponseWriter, r *http.Request) {
		serve.WriteOutcome(w, c.delete(r.PathValue("key")))
	})
	return mux
}
