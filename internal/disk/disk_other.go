//go:build !linux

package disk

import "os"

func allocate(f *os.File, from, to int64) error { return writeZeros(f, from, to) }

func syncData(f *os.File) error { return f.Sync() }

// Only Linux has calls for these.

func fillHoles(*os.File, int64)                   {}
func startWriteBack(*os.File, int64, int64)       {}
func awaitWriteBack(*os.File, int64, int64) error { return nil }
func uncache(*os.File, int64, int64)              {}

// Prefault does nothing: only Linux can take a view's page faults ahead of time.
func (v View) Prefault() {}

// Flush has the file's next Sync cover the view.
func (v View) Flush() error { return v.Bytes.Flush() }
