package osmem

import (
	"errors"
	"runtime/debug"
)

// ErrFault reports that the system could not supply a page of a mapped file.
var ErrFault = errors.New("a mapped page is unavailable: the disk is full or failing, or the file was cut short")

// CatchFault turns a memory fault in the calling function into ErrFault. Other
// panics pass. Use it as
//
//	defer osmem.CatchFault(debug.SetPanicOnFault(true), &err)
func CatchFault(wasSet bool, err *error) {
	debug.SetPanicOnFault(wasSet)
	if cause := recover(); cause != nil {
		*err = Fault(cause)
	}
}

// Fault returns ErrFault for what recover returned, or panics with it again if it
// was no memory fault.
func Fault(cause any) error {
	if _, ok := cause.(interface{ Addr() uintptr }); !ok {
		panic(cause)
	}
	return ErrFault
}
