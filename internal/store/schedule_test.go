package store

import (
	"testing"

	"github.com/offheap-go/bbtree/internal/wal"
)

func TestPagesGoBackExceptInAPause(t *testing.T) {
	// A tick with a write is w, and one without a dot; with a checkpoint, W and a colon.
	for ticks, want := range map[string]string{
		"wWww":      " ^  ",
		"w.:.ww":    "    ^ ",
		"w.:.....":  "     ^  ",
		"w......:.": "     ^ ^ ",
	} {
		var a activity
		var end wal.Position
		got := ""
		for _, event := range ticks {
			if event == 'w' || event == 'W' {
				end++
			}
			if a.tick(end); a.handsBack(event == 'W' || event == ':') {
				got += "^"
			} else {
				got += " "
			}
		}
		if got != want {
			t.Errorf("over %q, pages went back at %q; want %q", ticks, got, want)
		}
	}
}
