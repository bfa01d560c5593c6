package sharing

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/offheap-go/bbtree/arena"
)

var (
	rounds    = flag.Int("rounds", 0, "histories to check for each shape, if not the test's own number")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first history")
)

const (
	clients        = 3
	callsPerClient = 30
)

var (
	reads   = []verb{get, get, get, ceiling, floor, least, greatest}
	inserts = []verb{set, set, set, swap, getOrSet}
	deletes = []verb{remove, remove, take, popMin, popMax}
	pauses  = []verb{snapshot, commit}

	// Each client keeps to one of these, so that the tree grows and shrinks.
	habits = [][]verb{
		reads,
		inserts,
		deletes,
		slices.Concat(inserts, deletes, []verb{toggle}),
		slices.Concat(inserts, inserts, pauses, []verb{clearAll}),
		slices.Concat(reads, inserts, deletes, pauses),
		pauses,
	}
)

// A history records the calls that are made on one map.
type history struct {
	subject
	clock  atomic.Int64
	mu     sync.Mutex
	ops    []porcupine.Operation
	failed error
}

func (h *history) run(client int, calls []call) {
	defer func() {
		if cause := recover(); cause != nil {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.failed = errors.Join(h.failed, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	for _, c := range calls {
		op := porcupine.Operation{ClientId: client, Input: c, Call: h.clock.Add(1)}
		r, err := h.do(c, func() { op.Return = h.clock.Add(1) })
		op.Output = r
		h.mu.Lock()
		h.ops, h.failed = append(h.ops, op), errors.Join(h.failed, err)
		h.mu.Unlock()
	}
}

func (h *history) String() string {
	slices.SortFunc(h.ops, func(a, b porcupine.Operation) int { return cmp.Compare(a.Call, b.Call) })
	var text strings.Builder
	for _, op := range h.ops {
		fmt.Fprintln(&text, describe(op))
	}
	return text.String()
}

// A planner makes up calls.
type planner struct {
	*rand.Rand
	keys int
	last id
}

// plan returns calls whose keys rise, fall, repeat or scatter.
func (p *planner) plan(habit []verb, count int) []call {
	calls, key, stride := make([]call, count), p.IntN(p.keys), []int{1, 1, p.keys - 1, 0, 5}[p.IntN(5)]
	for i := range calls {
		if key = (key + stride) % p.keys; p.IntN(6) == 0 {
			key = p.IntN(p.keys)
		}
		p.last++
		calls[i] = call{habit[p.IntN(len(habit))], key, p.last}
	}
	return calls
}

// A scheduler runs some functions together, to their ends.
type scheduler func(random *rand.Rand, tasks []func())

// checkHistory runs clients on one map. Beside them, another map of the same
// arena takes over each slot that they free.
func checkHistory(s shape, a *arena.Arena, seed uint64, schedule scheduler) error {
	p := planner{Rand: rand.New(rand.NewPCG(seed, 0)), keys: s.keys}
	h, neighbour := &history{subject: s.make(a)}, &history{subject: s.make(a)}
	h.run(0, p.plan(inserts, p.IntN(2*s.keys)))
	var tasks []func()
	for client := range clients {
		calls := p.plan(habits[p.IntN(len(habits))], callsPerClient)
		tasks = append(tasks, func() { h.run(client, calls) })
	}
	noise := p.plan(slices.Concat(inserts, pauses, []verb{clearAll}), callsPerClient)
	schedule(p.Rand, append(tasks, func() { neighbour.run(0, noise) }))

	h.run(0, []call{{verb: snapshot}, {verb: clearAll}})
	for _, h := range []*history{h, neighbour} {
		if err := errors.Join(h.failed, h.Check()); err != nil {
			return err
		}
		if !porcupine.CheckOperations(orderedMap, h.ops) {
			return fmt.Errorf("no order of these calls explains their replies:\n%v", h)
		}
	}
	if used := h.Stats().UsedBytes; used != 0 {
		return fmt.Errorf("the cleared map holds %d bytes", used)
	}
	return errors.Join(h.Close(), neighbour.Close())
}

func checkHistories(t *testing.T, count int, schedule scheduler) {
	if testing.Short() {
		count /= 10
	}
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			a := arena.New()
			for round := range cmp.Or(*rounds, count) {
				seed := *firstSeed + uint64(round)
				if err := checkHistory(s, a, seed, schedule); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
			}
			a.Close() // not deferred: after a failure, a call may still hold a gate
		})
	}
}

func TestLinearizableOnGoroutines(t *testing.T) {
	checkHistories(t, 300, func(_ *rand.Rand, tasks []func()) {
		var all sync.WaitGroup
		for _, task := range tasks {
			all.Go(task)
		}
		all.Wait()
	})
}

func TestCheckerRefusesAStaleRead(t *testing.T) {
	history := []porcupine.Operation{
		{Input: call{set, 3, 7}, Output: reply{}, Call: 1, Return: 2},
		{Input: call{ceiling, 0, 0}, Output: reply{}, Call: 3, Return: 4},
	}
	if porcupine.CheckOperations(orderedMap, history) {
		t.Error("a read missed a write that had returned, and passed")
	}
}
