package main

import (
	"encoding/json"
	"errors"
	"expvar"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/examples/internal/serve"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, opts ...bbtree.Option) *cache {
	t.Helper()
	c, err := openCache(filepath.Join(dir, "db"), opts...)
	must(t, err)
	t.Cleanup(func() { must(t, c.store.Close()) })
	return c
}

// checkPairs fails unless there are n entries, each with its one deadline.
func checkPairs(t *testing.T, c *cache, n int) {
	t.Helper()
	if c.entries.Len() != n || c.deadlines.Len() != n {
		t.Fatalf("%d entries and %d deadlines, want %d of each", c.entries.Len(), c.deadlines.Len(), n)
	}
	for key, e := range c.entries.All() {
		if !c.deadlines.Contains(deadline{e.Expires, key}) {
			t.Fatalf("%q has no deadline", key)
		}
	}
}

func TestExpiryAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		c := open(t, dir)
		for i := range 1000 {
			must(t, c.set(strconv.Itoa(i), []byte("short"), time.Minute))
		}
		must(t, c.set("7", []byte("renewed"), time.Hour))
		must(t, c.delete("8"))
		must(t, c.store.Close())

		c = open(t, dir)
		must(t, c.sweep())
		checkPairs(t, c, 999)
		time.Sleep(2 * time.Minute)
		if value, found := c.get("9"); found {
			t.Errorf("got the expired value %q", value)
		}
		must(t, c.sweep())
		checkPairs(t, c, 1)
		if value, _ := c.get("7"); string(value) != "renewed" {
			t.Errorf("got %q, want the renewed value", value)
		}
	})
}

func TestRacingWritersKeepTheMapsInStep(t *testing.T) {
	c := open(t, t.TempDir())
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for i := range 500 {
				key := strconv.Itoa(i % 10)
				if err := errors.Join(c.set(key, nil, time.Nanosecond), c.sweep(), c.set(key, nil, time.Hour)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	checkPairs(t, c, 10)
}

func TestFullCacheCanBeSwept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, t.TempDir(), bbtree.WithLimit(256<<10))
		var err error
		stored := -1
		for ; err == nil; stored++ {
			err = c.set(strconv.Itoa(stored), make([]byte, 100), time.Minute)
		}
		if !errors.Is(err, bbtree.ErrFull) {
			t.Fatal(err)
		}
		checkPairs(t, c, stored)
		time.Sleep(2 * time.Minute)
		must(t, c.sweep())
		must(t, c.set("more", nil, time.Minute))
		checkPairs(t, c, 1)
	})
}

func TestRequests(t *testing.T) {
	c := open(t, t.TempDir())
	for _, step := range []struct {
		method, target, body string
		status               int
		answer               string
	}{
		{"GET", "a/b", "", 404, "no such key"},
		{"PUT", "a/b?ttl=1h", "hello", 204, ""},
		{"GET", "a/b", "", 200, "hello"},
		{"PUT", "a/b?ttl=soon", "", 400, "duration"},
		{"PUT", "a/b?ttl=-1s", "", 400, "duration"},
		{"PUT", "a/b", strings.Repeat("x", serve.MaxValue+1), 413, "1 MiB"},
		{"PUT", strings.Repeat("k", 64<<10), "", 413, "key"},
		{"DELETE", "a/b", "", 204, ""},
		{"GET", "a/b", "", 404, "no such key"},
		{"PUT", "kept", "", 204, ""},
	} {
		w := httptest.NewRecorder()
		handler(c).ServeHTTP(w, httptest.NewRequest(step.method, "/cache/"+step.target, strings.NewReader(step.body)))
		if w.Code != step.status || !strings.Contains(w.Body.String(), step.answer) {
			t.Errorf("%s %.20s: got %d %q, want %d %q", step.method, step.target, w.Code, w.Body, step.status, step.answer)
		}
	}
	checkPairs(t, c, 1)

	var published map[string]bbtree.Stats
	must(t, json.Unmarshal([]byte(expvar.Func(c.stats).String()), &published))
	if published["entries"].Entries != 1 || published["store"].Entries != 2 {
		t.Errorf("published %+v, want one entry and its deadline", published)
	}
}
