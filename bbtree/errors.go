package bbtree

import "github.com/offheap-go/bbtree/internal/fault"

// Errors wrap these, for [errors.Is].
var (
	// ErrClosed means that the map, snapshot, store or arena has been closed.
	ErrClosed = fault.ErrClosed
	// ErrFull means that a limit was reached, or the system had no more room.
	ErrFull = fault.ErrFull
	// ErrTooLarge means that an encoded key is over 64 KiB, or a value over 64 MiB.
	ErrTooLarge = fault.ErrTooLarge
	// ErrCorrupt means that a file is damaged, cut short or not one of ours.
	ErrCorrupt = fault.ErrCorrupt
	// ErrLocked means that the file is open elsewhere.
	ErrLocked = fault.ErrLocked
	// ErrReadOnly means that the file was opened with [ReadOnly].
	ErrReadOnly = fault.ErrReadOnly
	// ErrType means that a type or a value of it cannot be stored, or that a type
	// is not the one in the file.
	ErrType = fault.ErrType
	// ErrVersion means that the file is in a newer format.
	ErrVersion = fault.ErrVersion
	// ErrDecode means that a codec could not decode a stored key or value.
	ErrDecode = fault.ErrDecode
	// ErrOrder means that keys which had to ascend did not.
	ErrOrder = fault.ErrOrder
)
