package survey

import (
	"fmt"

	"github.com/offheap-go/bbtree/cmd/bbdump/internal/show"
	"github.com/offheap-go/bbtree/page"
)

// A Decoder tries a map's entries against its codecs. Key or Value is nil if
// nothing that the map can hold would fail it.
type Decoder struct{ Key, Value func(encoded []byte) error }

// NewDecoder returns the decoder for a map with that layout.
func NewDecoder(codecs show.Codecs, layout page.Layout) Decoder {
	keyWidth, valueWidth := -1, -1
	if layout.Kind == page.Fixed {
		keyWidth, valueWidth = int(layout.KeyWidth), int(layout.ValueWidth)
	}
	return Decoder{codecs.Key.Validator(keyWidth), codecs.Value.Validator(valueWidth)}
}

// Try decodes an entry.
func (d Decoder) Try(key, value []byte) error {
	if d.Key != nil {
		if err := d.Key(key); err != nil {
			return fmt.Errorf("its key: %w", err)
		}
	}
	if d.Value != nil {
		if err := d.Value(value); err != nil {
			return fmt.Errorf("its value: %w", err)
		}
	}
	return nil
}

// Needed reports whether any entry could fail.
func (d Decoder) Needed() bool { return d.Key != nil || d.Value != nil }
