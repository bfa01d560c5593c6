//go:build !race

package tree

func (t *Tree) raceRelease() {}

func (t *Tree) raceAcquire() {}
