//go:build !linux

package disk

// Prefault does nothing: only Linux can take a view's page faults ahead of time.
func (v View) Prefault() {}

// Flush has the file's next Sync cover the view.
func (v View) Flush() error { return v.Bytes.Flush() }
