package unsync_test

import (
	"fmt"
	"slices"

	"github.com/offheap-go/bbtree/bbtree/unsync"
)

func ExampleSet() {
	var seen unsync.Set[string]
	defer seen.Close()

	fmt.Println(seen.Add("go.mod"), seen.Add("go.mod"))
	seen.AddMany([]string{"main.go", "go.sum", "LICENSE"})
	for name := range seen.Prefix("go.").All() {
		fmt.Println(name)
	}
	// Output:
	// true false
	// go.mod
	// go.sum
}

func ExampleSet_Union() {
	var odd, prime unsync.Set[int]
	odd.AddMany([]int{1, 3, 5, 7, 9})
	prime.AddMany([]int{2, 3, 5, 7})

	var either unsync.Set[int]
	either.Insert(odd.Union(&prime))
	fmt.Println(slices.Collect(either.All()), either.IsSuperset(&odd))
	// Output: [1 2 3 5 7 9] true
}

func ExampleSet_Difference() {
	var wanted, installed unsync.Set[string]
	wanted.AddMany([]string{"git", "make", "vim"})
	installed.AddMany([]string{"git", "nano"})

	fmt.Println("add:", slices.Collect(wanted.Difference(&installed)))
	fmt.Println("keep:", slices.Collect(wanted.Intersection(&installed)))
	// Output:
	// add: [make vim]
	// keep: [git]
}

func ExampleMap_SplitOff() {
	var log unsync.Map[int, string]
	log.SetMany([]int{1, 2, 3, 4}, []string{"a", "b", "c", "d"})

	uncommitted := log.SplitOff(3)
	defer uncommitted.Close()
	fmt.Println(slices.Collect(log.Values()), slices.Collect(uncommitted.Values()))
	// Output: [a b] [c d]
}

func ExampleMap_Append() {
	var settings, overrides unsync.Map[string, int]
	settings.SetMany([]string{"port", "retries"}, []int{80, 3})
	overrides.SetMany([]string{"port", "workers"}, []int{8080, 4})

	settings.Append(&overrides)
	for name, value := range settings.All() {
		fmt.Println(name, value)
	}
	fmt.Println(overrides.Len())
	// Output:
	// port 8080
	// retries 3
	// workers 4
	// 0
}

func ExampleMap_Clone() {
	var stock unsync.Map[string, int]
	stock.Set("bolts", 40)

	trial := stock.Clone()
	defer trial.Close()
	trial.Set("bolts", 0)
	fmt.Println(stock.Get("bolts"))
	fmt.Println(trial.Get("bolts"))
	// Output:
	// 40 true
	// 0 true
}

func ExampleMap_Extract() {
	var jobs unsync.Map[int, string] // by the second at which each is due
	jobs.SetMany([]int{10, 20, 30, 40}, []string{"mail", "paused", "backup", "report"})

	const now = 35
	runnable := func(_ int, name string) bool { return name != "paused" }
	for due, name := range jobs.Extract(jobs.To(now), runnable) {
		fmt.Println(due, name)
	}
	fmt.Println(slices.Collect(jobs.Values()))
	// Output:
	// 10 mail
	// 30 backup
	// [paused report]
}

func ExampleMap_DeleteRange() {
	var samples unsync.Map[int, float64]
	for second := range 100_000 {
		samples.Set(second, 0.5)
	}

	fmt.Println(samples.DeleteRange(samples.Below(99_940)), samples.Len())
	// Output: 99940 60
}
