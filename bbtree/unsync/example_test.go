package unsync_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/offheap-go/bbtree/bbtree"
	"github.com/offheap-go/bbtree/bbtree/unsync"
)

func ExampleMap() {
	var counts unsync.Map[string, int]
	defer counts.Close()
	for word := range strings.FieldsSeq("one fish two fish") {
		counts.Update(word, func(n int, _ bool) (int, bbtree.Op) { return n + 1, bbtree.Put })
	}

	for word, n := range counts.All() {
		fmt.Println(word, n)
	}
	// Output:
	// fish 2
	// one 1
	// two 1
}

func ExampleMap_At() {
	var latencies unsync.Map[float64, string]
	defer latencies.Close()
	latencies.SetMany([]float64{12.5, 3.25, 480, 7, 9.5}, []string{"/", "/ping", "/export", "/login", "/search"})

	fmt.Println(latencies.At(latencies.Len() / 2)) // the median
	fmt.Println(latencies.Rank(100))
	// Output:
	// 9.5 /search true
	// 4 false
}

// A loop may write, and goes on from the current successor of its key.
func ExampleMap_All() {
	var numbers unsync.Map[int, struct{}]
	defer numbers.Close()
	for n := 2; n < 30; n++ {
		numbers.Set(n, struct{}{})
	}

	for prime := range numbers.All() {
		for multiple := prime * prime; multiple < 30; multiple += prime {
			numbers.Delete(multiple)
		}
	}
	fmt.Println(slices.Collect(numbers.Keys()))
	// Output: [2 3 5 7 11 13 17 19 23 29]
}
