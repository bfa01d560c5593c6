package main

import (
	"errors"
	"sync"
	"time"

	"github.com/offheap-go/bbtree/bbtree"
)

// A cache holds values until they expire, across restarts. Each entry has one
// deadline, and a batch changes both, so not even a crash can part them.
type cache struct {
	store     *bbtree.Store
	entries   *bbtree.Map[string, entry]
	deadlines *bbtree.Map[deadline, struct{}]

	// A batch is atomic, but the reads that decide its content are not part of
	// it. So writers take turns; readers need no lock.
	writing sync.Mutex
}

type entry struct {
	Expires time.Time
	Value   []byte
}

// Deadlines sort by their fields in order, so the earliest comes first.
type deadline struct {
	At  time.Time
	Key string
}

func openCache(path string, opts ...bbtree.Option) (*cache, error) {
	store, err := bbtree.OpenStore(path, opts...)
	if err != nil {
		return nil, err
	}
	c := &cache{store: store}
	if c.entries, err = bbtree.OpenMap[string, entry](store, "entries"); err == nil {
		c.deadlines, err = bbtree.OpenMap[deadline, struct{}](store, "deadlines")
	}
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return c, nil
}

func (c *cache) get(key string) ([]byte, bool) {
	e, ok := c.entries.Get(key)
	if !ok || !e.Expires.After(time.Now()) {
		return nil, false
	}
	return e.Value, true
}

func (c *cache) set(key string, value []byte, ttl time.Duration) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	var b bbtree.Batch
	c.deleteIn(&b, key)
	expires := time.Now().Add(ttl)
	c.entries.SetIn(&b, key, entry{expires, value})
	c.deadlines.SetIn(&b, deadline{expires, key}, struct{}{})
	return c.store.Commit(&b)
}

func (c *cache) delete(key string) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	var b bbtree.Batch
	c.deleteIn(&b, key)
	return c.store.Commit(&b)
}

func (c *cache) deleteIn(b *bbtree.Batch, key string) {
	if old, ok := c.entries.Get(key); ok {
		c.entries.DeleteIn(b, key)
		c.deadlines.DeleteIn(b, deadline{old.Expires, key})
	}
}

// sweep removes the expired entries, in batches so that writers never wait long.
func (c *cache) sweep() error {
	expired := c.deadlines.Below(deadline{At: time.Now()})
	for {
		if removed, err := c.removeSome(expired); err != nil || removed == 0 {
			return err
		}
	}
}

func (c *cache) removeSome(expired bbtree.Span[deadline, struct{}]) (removed int, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	var b bbtree.Batch
	for d := range expired.Keys() {
		c.entries.DeleteIn(&b, d.Key)
		c.deadlines.DeleteIn(&b, d)
		if removed++; removed == 256 {
			break
		}
	}
	return removed, c.store.Commit(&b)
}

// stats is the value of the cache's expvar.
func (c *cache) stats() any {
	return map[string]bbtree.Stats{
		"store":     c.store.Stats(),
		"entries":   c.entries.Stats(),
		"deadlines": c.deadlines.Stats(),
	}
}
