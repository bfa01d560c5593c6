package main

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"time"
)

var small = workload{entries: 100_000, requests: 100, interval: time.Microsecond, garbage: 100}

func TestEntriesStayOffTheHeap(t *testing.T) {
	ours, err := measureOffHeap(small)
	if err != nil {
		t.Fatal(err)
	}
	builtin, err := measureBuiltin(small)
	if err != nil {
		t.Fatal(err)
	}
	if ours.heapBytes > builtin.heapBytes/5 || ours.offHeapBytes < 20*uint64(small.entries) {
		t.Errorf("ours has %d bytes on the heap and %d off it, and the built-in map %d", ours.heapBytes, ours.offHeapBytes, builtin.heapBytes)
	}
}

func TestTable(t *testing.T) {
	w := small
	w.entries = 1000
	var out strings.Builder
	if err := run(&out, w); err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{`Go heap( +[\d.]+ MB){2}\n`, `one collection( +[\d.]+ ms){2}\n`, `p99.9( +[\d.]+ ms){2}\n`} {
		if !regexp.MustCompile(row).MatchString(out.String()) {
			t.Errorf("no row matches %s:\n%s", row, &out)
		}
	}
	if run(io.Discard, workload{}) == nil {
		t.Error("an empty workload was accepted")
	}
}
