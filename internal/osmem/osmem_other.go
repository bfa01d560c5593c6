//go:build !linux

package osmem

import "math"

const hugeAlignment = 1

func addressSpace() uint64 { return math.MaxUint }

// ReleaseShowsFile says whether releasing a page of a private file mapping
// shows what the file holds now.
const ReleaseShowsFile = false

// PreferHuge does nothing: only Linux takes advice on huge pages.
func PreferHuge([]byte) {}

// Prefault does nothing: only Linux can fault pages in without a store.
func Prefault([]byte) {}

// AvoidHuge does nothing: only Linux takes advice on huge pages.
func AvoidHuge([]byte) {}

// MakeHuge does nothing: only Linux takes advice on huge pages.
func MakeHuge([]byte) {}
