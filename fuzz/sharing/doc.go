// Package sharing tests that bbtree.Map is linearizable. The race detector
// cannot see mapped memory, so histories of calls on a few hot keys are recorded
// and given to a checker.
//
// With the yields tag, the tree marks each window in which another goroutine
// could do harm, and the tests also choose who runs there, from a seed:
//
//	go test -tags yields ./fuzz/sharing -rounds 100000
package sharing
