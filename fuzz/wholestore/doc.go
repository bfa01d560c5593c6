// Package wholestore tests a file-backed store with everything drawn together
// from a seed: limits, full disks, sync modes, value sizes, batches, bulk calls,
// snapshots, drops, restores, reopening and kills. It checks the contents against
// a model, that every call ends within a bound on its checkpoints and syncs, and
// the bounds on memory, log and file.
//
//	go test ./fuzz/wholestore                         # a few chosen seeds
//	go test ./fuzz/wholestore -seeds 500 -timeout 2h  # seeds 1 to 500
//	go test ./fuzz/wholestore -seed 42 -v             # one seed, and its plan
//
// A seed fixes the settings and the phases. Where a kill lands, and how
// goroutines and checkpoints interleave, differs from run to run.
package wholestore
