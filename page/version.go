package page

import "sync/atomic"

// A Version is a slot's version word as a reader saw it. An optimistic read has
// one shape: take the version, read, ask Unchanged, and only then use what was
// read.
//
// The word's low two bits are its state and the rest count changes. It never
// goes back, even when the slot is reused; a released slot reads as zero.
type Version uint64

const (
	latched   = 0
	live      = 1
	obsolete  = 2
	stateMask = 3

	// OneChange is what a change adds to the word.
	OneChange = 4

	// Stale is a version that no slot ever has.
	Stale Version = live

	// maxVersion leaves the word more changes than can ever be made.
	maxVersion = 1 << 62
)

// round is more changes than it takes to fill half a leaf. New nodes start one, so that a
// version also shows whether a node has changed since, and which was made with it.
const round = 64 * OneChange

// After returns the version that starts so many rounds later.
func (v Version) After(rounds int) Version { return (v/round+Version(rounds))*round + live }

// InRoundOf reports whether start is that of v's round.
func (v Version) InRoundOf(start Version) bool { return v.After(0) == start }

// Version starts an optimistic read. If the node is latched or obsolete, the
// result is one that the word does not hold, so the read will not validate.
func (n *Node) Version() Version { return Version(atomic.LoadUint64(&n.version) | live) }

// Unchanged reports whether all that was read since v was taken is one state
// of a live node.
func (n *Node) Unchanged(v Version) bool { return n.Guard(v).Holds() }

// Latch takes the node for writing if it is still at v. It never waits.
func (n *Node) Latch(v Version) bool {
	if !atomic.CompareAndSwapUint64(&n.version, uint64(v), uint64(v)-live+latched) {
		return false
	}
	fenceAfterLatch(&n.version)
	return true
}

// Unlatch releases a node that was latched at v and has not changed.
func (n *Node) Unlatch(v Version) { storeRelease(&n.version, uint64(v)) }

// Publish releases a node that was at v and has changed, and returns its new version.
func (n *Node) Publish(v Version) Version {
	storeRelease(&n.version, uint64(v+OneChange))
	return v + OneChange
}

// MarkObsolete fails every read of the slot from now on. The caller holds the
// latch, or is the only writer.
func (n *Node) MarkObsolete() { storeRelease(&n.version, n.version&^stateMask|obsolete) }

// Claim starts a new life for a slot, above floor, the highest version that it
// may have had. It is of no kind until it is written, so that freeing it follows no
// link of its last life.
func (n *Node) Claim(floor, birth uint64, owner uint32) {
	storeRelease(&n.version, uint64(Version(floor).After(1)))
	fenceAfterLatch(&n.version)
	n.Birth, n.Link, n.Owner, n.Kind = birth, 0, owner, 0
}

// A Guard is a word and the value that it keeps while some reading stays true.
type Guard struct {
	word *uint64
	want uint64
}

// Guard returns the guard that holds while n is at v.
func (n *Node) Guard(v Version) Guard { return Guard{&n.version, uint64(v)} }

// WhileZero returns the guard that holds until word is set.
func WhileZero(word *uint64) Guard { return Guard{word: word} }

// WhileUnchanged returns the guard that holds while word keeps its present value.
func WhileUnchanged(word *uint64) Guard { return Guard{word, atomic.LoadUint64(word)} }

// Renew makes the guard hold for its word's present value.
func (g *Guard) Renew() { g.want = atomic.LoadUint64(g.word) }

// Broken returns a guard that does not hold.
func Broken() Guard { return Guard{&zeroWord, 1} }

var zeroWord uint64

// Holds reports whether the word still has its value, after all earlier reads.
func (g Guard) Holds() bool {
	fenceLoads()
	return atomic.LoadUint64(g.word) == g.want
}
