package page

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func nodeOfKeys(layout Layout, keys ...string) *Node {
	var d Draft
	d.Reset(layout, 0)
	for i, key := range keys {
		d.Insert(i, &Entry{Key: []byte(key), Value: []byte("vv")})
	}
	n := new(Node)
	n.Claim(0, 1, 1)
	d.Write(n, 0, len(keys))
	return n
}

func TestDescribeCoversEveryByteOfAnySlot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, layout := range []Layout{LayoutFor(8, 2), LayoutFor(-1, -1)} {
		sound := nodeOfKeys(layout, "key:0001", "key:0002", "key:0300")
		var values string
		for _, r := range sound.Describe() {
			if r.Part == ValuePart {
				values += fmt.Sprintf("%d%s", r.Entry, sound.Bytes()[r.From:r.To])
			}
		}
		if values != "0vv1vv2vv" {
			t.Errorf("%v: the values' regions hold %q", layout, values)
		}
		for range 20_000 {
			n := *sound
			for range 2 {
				n.Bytes()[random.IntN(96)] ^= 1 << random.IntN(8)
			}
			at := 0
			for _, r := range n.Describe() {
				if r.From != at || r.To <= at {
					t.Fatalf("%v: after byte %d comes %+v", layout, at, r)
				}
				at = r.To
			}
			if at != Size {
				t.Fatalf("%v: the regions end at byte %d", layout, at)
			}
		}
	}
}

func TestTiesCountKeysThatNeedTheirTails(t *testing.T) {
	n := nodeOfKeys(LayoutFor(-1, -1), "a", "bbbbbbb", "bbbbbbb1", "bbbbbbb2", "bbbbbbb33", "ccccccc1", "ddddddd1", "ddddddd2")
	if got := n.Ties(); got != 5 {
		t.Errorf("%d ties, want 5", got)
	}
}
