package serve

import (
	"errors"
	"io"
	"net/http"

	"github.com/offheap-go/bbtree/bbtree"
)

// MaxValue is the most bytes that ReadValue accepts.
const MaxValue = 1 << 20

// ReadValue returns a request's body. If it cannot, it answers the request.
func ReadValue(w http.ResponseWriter, r *http.Request) (value []byte, ok bool) {
	value, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxValue))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the value is larger than 1 MiB", http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return value, err == nil
}

// WriteValue answers with a stored value, which no browser will take for a page.
func WriteValue(w http.ResponseWriter, value []byte, found bool) {
	if !found {
		http.Error(w, "no such key", http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(value) // it fails only if the client has left
}

// WriteOutcome answers a request to change a map.
func WriteOutcome(w http.ResponseWriter, err error) {
	switch {
	case err == nil:
		w.WriteHeader(http.StatusNoContent)
	case errors.Is(err, bbtree.ErrTooLarge):
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	case errors.Is(err, bbtree.ErrFull):
		http.Error(w, err.Error(), http.StatusInsufficientStorage)
	default:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	}
}
