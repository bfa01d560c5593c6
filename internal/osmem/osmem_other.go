//go:build !linux

package osmem

import (
	"errors"
	"math"
)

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

// AvoidReadAhead does nothing: only on Linux does reading ahead take megabytes.
func AvoidReadAhead([]byte) {}

// MapFileEdited is not supported: only Linux can move a mapping.
func MapFileEdited([]byte, uintptr, int64, func([]byte)) error { return errors.ErrUnsupported }
