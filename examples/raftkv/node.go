package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

const timeout = 10 * time.Second

// A node is one member of the cluster. Its raft id is its HTTP address, so that
// followers know where to send clients.
type node struct {
	raft    *raft.Raft
	machine *machine
	self    raft.Server
	isNew   bool // it has never been in a cluster
	parts   []io.Closer
}

// startNode starts, or restarts, the node whose files are in dir.
func startNode(dir, raftAddress string, config raft.Config) (_ *node, err error) {
	n := new(node)
	defer func() {
		if err != nil {
			err = errors.Join(err, n.closeParts())
		}
	}()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if n.machine, err = openMachine(filepath.Join(dir, "state.bbt")); err != nil {
		return nil, err
	}
	n.parts = append(n.parts, n.machine.store)
	log, err := raftboltdb.NewBoltStore(filepath.Join(dir, "raft.db"))
	if err != nil {
		return nil, err
	}
	n.parts = append(n.parts, log)
	transport, err := raft.NewTCPTransport(raftAddress, nil, 3, timeout, config.LogOutput)
	if err != nil {
		return nil, err
	}
	n.parts = append(n.parts, transport)
	n.self = raft.Server{ID: config.LocalID, Address: transport.LocalAddr()}

	snapshots, err := raft.NewFileSnapshotStore(dir, 2, config.LogOutput)
	if err != nil {
		return nil, err
	}
	saved, err := snapshots.List()
	if err != nil {
		return nil, err
	}
	// Start warm, unless a crash left the store behind the newest snapshot.
	config.NoSnapshotRestoreOnStart = len(saved) == 0 || saved[0].Index <= n.machine.appliedIndex()

	known, err := raft.HasExistingState(log, log, snapshots)
	if err != nil {
		return nil, err
	}
	n.isNew = !known
	if n.raft, err = raft.NewRaft(&config, n.machine, log, log, snapshots, transport); err != nil {
		return nil, err
	}
	return n, nil
}

// found makes the node a cluster of one, which others may join.
func (n *node) found() error {
	return n.raft.BootstrapCluster(raft.Configuration{Servers: []raft.Server{n.self}}).Error()
}

// apply returns once most nodes have logged c, and this one has applied it.
func (n *node) apply(c command) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(c); err != nil {
		return err
	}
	future := n.raft.Apply(encoded.Bytes(), timeout)
	if err := future.Error(); err != nil {
		return err
	}
	err, _ := future.Response().(error)
	return err
}

// get sees every write that has returned. The barrier proves that this node
// still leads, and has applied all that came before.
func (n *node) get(key string) (value []byte, found bool, err error) {
	if err := n.raft.Barrier(timeout).Error(); err != nil {
		return nil, false, err
	}
	value, found = n.machine.data.Get(key)
	return value, found, nil
}

func (n *node) stop() error {
	err := n.raft.Shutdown().Error()
	return errors.Join(err, n.closeParts())
}

func (n *node) closeParts() (err error) {
	for _, part := range slices.Backward(n.parts) {
		err = errors.Join(err, part.Close())
	}
	return err
}
