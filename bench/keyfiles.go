package main

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
)

// readLines yields the lines that are not blank, with their numbers.
func readLines(path string) (iter.Seq2[int, string], error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, fmt.Errorf("%s is UTF-16; save it as UTF-8", path)
	}
	return func(yield func(int, string) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			if strings.TrimSpace(line) != "" && !yield(number, strings.TrimRight(line, "\r\n")) {
				return
			}
		}
	}, nil
}

// readKeys returns a file's distinct lines in order.
func readKeys(path string) ([]string, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, line := range lines {
		keys = append(keys, line)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	return keys, checkEnough(path, len(keys))
}

// readRanges reads the format of Tor's geoip file.
func readRanges(path string) ([]pair[uint32, ipRange], error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	var ranges []pair[uint32, ipRange]
	for number, line := range lines {
		if strings.HasPrefix(line, "#") {
			continue
		}
		r, err := parseRange(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		ranges = append(ranges, r)
	}
	slices.SortFunc(ranges, func(a, b pair[uint32, ipRange]) int { return cmp.Compare(a.key, b.key) })
	ranges = slices.CompactFunc(ranges, func(a, b pair[uint32, ipRange]) bool { return a.key == b.key })
	return ranges, checkEnough(path, len(ranges))
}

func parseRange(line string) (r pair[uint32, ipRange], err error) {
	fields := strings.Split(line, ",")
	if len(fields) != 3 || len(fields[2]) != 2 {
		return r, errors.New("want first,last,country with a country of two letters")
	}
	first, errFirst := strconv.ParseUint(fields[0], 10, 32)
	last, errLast := strconv.ParseUint(fields[1], 10, 32)
	r.key, r.value = uint32(first), ipRange{uint32(last), [2]byte([]byte(fields[2]))}
	return r, cmp.Or(errFirst, errLast)
}

func checkEnough(path string, n int) error {
	if n < smallest {
		return fmt.Errorf("%s has %d distinct keys, and at least %d are needed", path, n, smallest)
	}
	return nil
}
