package bbtree_test

import (
	"testing"

	"github.com/offheap-go/bbtree/bbtree"
)

func TestUpdateKeepsItsKeyWhenTheCallbackReusesTheSlice(t *testing.T) {
	m := bbtree.New[[]byte, int]()
	defer m.Close()
	for _, key := range []string{"b", "m", "y"} {
		if err := m.Set([]byte(key), 1); err != nil {
			t.Fatal(err)
		}
	}
	key := []byte("c")
	_, _, err := m.Update(key, func(int, bool) (int, bbtree.Op) {
		key[0] = 'y'
		other, _ := m.Get(key)
		return other + 1, bbtree.Put
	})
	if got, _ := m.Get([]byte("c")); err != nil || got != 2 || m.Check() != nil {
		t.Errorf("Update stored %d, %v; Check says %v", got, err, m.Check())
	}
}
