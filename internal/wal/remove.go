package wal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/offheap-go/bbtree/internal/disk"
)

// ErrForeign says that the log's path is taken by some other file.
var ErrForeign = errors.New("bbtree: the log's path is taken by a file that is not a log")

// Remove removes a log that no file needs, if there is one.
func Remove(path string) error {
	file, err := disk.Open(path, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	const headers = headerCopies * headerSpacing
	start, err := io.ReadAll(io.NewSectionReader(file, 0, headers+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	// A crash while the log was being created may have left only zeros.
	ours := len(start) <= headers && bytes.Count(start, []byte{0}) == len(start)
	for offset := 0; offset < len(start); offset += headerSpacing {
		ours = ours || bytes.HasPrefix(start[offset:], []byte(magic))
	}
	if !ours {
		return fmt.Errorf("%w: %s", ErrForeign, path)
	}
	return disk.Remove(path)
}
