package main

import (
	"strings"
	"testing"
	"time"
)

func TestShortSoak(t *testing.T) {
	var out strings.Builder
	if _, err := soak(&out, config{length: 500 * time.Millisecond, goroutines: 8, keysEach: 200, seed: 1}); err != nil {
		t.Fatal(err)
	}
	if lines := strings.Count(out.String(), "\n"); lines != 1+periods {
		t.Errorf("the table has %d lines:\n%s", lines, &out)
	}
}

func TestSteadyGrowthIsNotLevel(t *testing.T) {
	var growing, level []sample
	for i := range int64(100) {
		growing, level = append(growing, sample{used: i << 22}), append(level, sample{used: min(i, 40) << 22})
	}
	if levelledOff(growing) == nil || levelledOff(level) != nil {
		t.Errorf("growing: %v; level: %v", levelledOff(growing), levelledOff(level))
	}
}
