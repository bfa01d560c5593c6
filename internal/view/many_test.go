package view

import (
	"slices"
	"strconv"
	"testing"

	"github.com/offheap-go/bbtree/internal/tree"
)

func TestPooledConvoyKeepsNoKeyOrAddress(t *testing.T) {
	m := new(Map[string, [256]byte]).Unsync()
	defer m.Close()
	for i := 0; !m.engine().WantsLanes(); i++ {
		Must(m.Set(strconv.Itoa(i), [256]byte{}, Returns))
	}
	var used []tree.Lane
	m.inConvoys([]string{"1", "2", "3", "4"}, func(_, _ int, lanes []tree.Lane) bool {
		used = lanes
		return true
	})
	if len(used) != 4 || slices.ContainsFunc(used, func(l tree.Lane) bool { return l.Key != nil || l.Leaf != nil }) {
		t.Errorf("the lanes went back as %v", used)
	}
}
