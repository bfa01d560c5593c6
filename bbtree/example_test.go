package bbtree_test

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/offheap-go/bbtree/arena"
	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/codec"
)

func Example() {
	sizes := bbtree.New[string, uint64]()
	defer sizes.Close()

	files := map[string]uint64{"usr/bin/go": 14, "usr/bin/gofmt": 3, "usr/lib/libc.so": 2, "etc/hosts": 1}
	if err := sizes.Insert(maps.All(files)); err != nil {
		log.Fatal(err)
	}

	fmt.Println(sizes.Get("usr/bin/go"))
	for path, size := range sizes.Prefix("usr/bin/").All() {
		fmt.Println(path, size)
	}
	fmt.Println(sizes.Below("usr/").Max())
	// Output:
	// 14 true
	// usr/bin/go 14
	// usr/bin/gofmt 3
	// etc/hosts 1 true
}

func ExampleMap_Update() {
	hits := bbtree.New[string, int]()
	defer hits.Close()

	var visitors sync.WaitGroup
	for range 100 {
		visitors.Go(func() {
			_, _, err := hits.Update("/", func(n int, _ bool) (int, bbtree.Op) { return n + 1, bbtree.Put })
			if err != nil {
				log.Fatal(err)
			}
		})
	}
	visitors.Wait()
	fmt.Println(hits.Get("/"))
	// Output: 100 true
}

func ExampleMap_PopMin() {
	type job struct {
		Priority int `bbtree:"desc"`
		Arrival  int
	}
	queue := bbtree.New[job, string]()
	defer queue.Close()
	if _, err := queue.SetMany([]job{{1, 0}, {9, 1}, {1, 2}}, []string{"sweep", "put out the fire", "dust"}); err != nil {
		log.Fatal(err)
	}

	for {
		_, task, ok, err := queue.PopMin()
		if err != nil {
			log.Fatal(err)
		}
		if !ok {
			break
		}
		fmt.Println(task)
	}
	// Output:
	// put out the fire
	// sweep
	// dust
}

func ExampleMap_Leading() {
	type score struct {
		Game   string
		Points int `bbtree:"desc"`
		Player string
	}
	board := bbtree.New[score, struct{}]()
	defer board.Close()
	for _, s := range []score{{"darts", 140, "red"}, {"bowls", 21, "blue"}, {"darts", 180, "green"}} {
		if err := board.Set(s, struct{}{}); err != nil {
			log.Fatal(err)
		}
	}

	for s := range board.Leading(score{Game: "darts"}, 1).Keys() {
		fmt.Println(s.Player, s.Points)
	}
	// Output:
	// green 180
	// red 140
}

func ExampleMap_GetMany() {
	names := bbtree.New[uint16, string]()
	defer names.Close()
	if _, err := names.SetMany([]uint16{22, 80, 443}, []string{"ssh", "http", "https"}); err != nil {
		log.Fatal(err)
	}

	ports := []uint16{443, 444, 22}
	values, found := make([]string, len(ports)), make([]bool, len(ports))
	names.GetMany(ports, values, found)
	fmt.Printf("%q %v\n", values, found)
	// Output: ["https" "" "ssh"] [true false true]
}

func ExampleMap_Commit() {
	desks := bbtree.New[string, int]()
	defer desks.Close()
	if err := desks.Set("second floor/12", 7); err != nil {
		log.Fatal(err)
	}

	// No snapshot can show employee 7 at both desks, or at neither.
	var move bbtree.Batch
	desks.DeleteIn(&move, "second floor/12")
	desks.SetIn(&move, "third floor/4", 7)
	if err := desks.Commit(&move); err != nil {
		log.Fatal(err)
	}
	fmt.Println(maps.Collect(desks.All()))
	// Output: map[third floor/4:7]
}

func ExampleMap_Snapshot() {
	stock := bbtree.New[string, int]()
	defer stock.Close()
	if err := stock.Set("bolts", 40); err != nil {
		log.Fatal(err)
	}

	morning := stock.Snapshot()
	defer morning.Close()
	if _, err := stock.SetMany([]string{"bolts", "nuts"}, []int{25, 100}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(maps.Collect(morning.All()), maps.Collect(stock.All()))
	// Output: map[bolts:40] map[bolts:25 nuts:100]
}

func ExampleSpan() {
	readings := bbtree.New[int, float64]()
	defer readings.Close()
	if _, err := readings.SetMany([]int{10, 20, 30, 40}, []float64{1.5, 2.5, 2, 4}); err != nil {
		log.Fatal(err)
	}

	recent := readings.Above(10).To(40)
	fmt.Println(recent.Count(), slices.Collect(recent.Values()))
	fmt.Println(readings.To(25).Max()) // the floor of 25
	fmt.Println(readings.DeleteRange(readings.Below(30)))
	// Output:
	// 3 [2.5 2 4]
	// 20 2.5 true
	// 2 <nil>
}

func ExampleCursor() {
	moons := bbtree.New[string, int]()
	defer moons.Close()
	if err := moons.Insert(maps.All(map[string]int{"Earth": 1, "Mars": 2, "Mercury": 0, "Venus": 0})); err != nil {
		log.Fatal(err)
	}

	c := moons.Cursor()
	for ok := c.Seek("M"); ok; ok = c.Next() {
		fmt.Println(c.Key(), c.Value())
	}
	// Output:
	// Mars 2
	// Mercury 0
	// Venus 0
}

func ExampleWithValues() {
	labels := bbtree.New[string, map[string]string](bbtree.WithValues(codec.JSON[map[string]string]()))
	defer labels.Close()
	if err := labels.Set("web-1", map[string]string{"zone": "north"}); err != nil {
		log.Fatal(err)
	}

	labels.View("web-1", func(encoded []byte) { fmt.Printf("%s\n", encoded) })
	// Output: {"zone":"north"}
}

// A cache that is full makes room by dropping its oldest entries.
func ExampleWithLimit() {
	recent := bbtree.New[int, string](bbtree.WithLimit(64 << 10))
	defer recent.Close()
	for second := range 100_000 {
		err := recent.Set(second, "a reading")
		for ; errors.Is(err, bbtree.ErrFull); err = recent.Set(second, "a reading") {
			if _, _, _, err := recent.PopMin(); err != nil {
				log.Fatal(err)
			}
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(recent.Contains(0), recent.Contains(99_999), recent.Stats().UsedBytes <= 64<<10)
	// Output: false true true
}

func ExampleWithKeys() {
	folded, err := codec.KeyBy("lower case", strings.ToLower, func(s string) string { return s })
	if err != nil {
		log.Fatal(err)
	}
	headers := bbtree.New[string, string](bbtree.WithKeys(folded))
	defer headers.Close()
	if err := headers.Set("Content-Type", "text/plain"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(headers.Get("CONTENT-TYPE"))
	// Output: text/plain true
}

func ExampleWithArena() {
	budget := arena.New(arena.Limit(1 << 20))
	defer budget.Close() // and with it both maps
	images := bbtree.New[string, []byte](bbtree.WithArena(budget))
	sounds := bbtree.New[string, []byte](bbtree.WithArena(budget))

	fmt.Println(images.Set("logo", make([]byte, 600_000)))
	err := sounds.Set("jingle", make([]byte, 600_000))
	fmt.Println(errors.Is(err, bbtree.ErrFull), images.Len(), sounds.Len())
	// Output:
	// <nil>
	// true 1 0
}
