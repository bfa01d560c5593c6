// Command raftkv is a key-value store that hashicorp/raft replicates, with a
// bbtree.Store as each node's state. In this folder, start three nodes:
//
//	go run . -dir node1 -listen 127.0.0.1:8001 -raft 127.0.0.1:7001
//	go run . -dir node2 -listen 127.0.0.1:8002 -raft 127.0.0.1:7002 -join 127.0.0.1:8001
//	go run . -dir node3 -listen 127.0.0.1:8003 -raft 127.0.0.1:7003 -join 127.0.0.1:8001
//
// Then ask any of them, with any one stopped:
//
//	curl -L -X PUT -d hello 127.0.0.1:8002/kv/greeting
//	curl -L 127.0.0.1:8003/kv/greeting
//
// Neither port checks who is calling, so keep both on a network that you trust.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"os"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/offheap-go/bbtree/examples/internal/serve"
)

func main() {
	dir := flag.String("dir", "node1", "the `directory` of this node's files")
	address := flag.String("listen", "127.0.0.1:8001", "the `address` for clients, which also names the node")
	raftAddress := flag.String("raft", "127.0.0.1:7001", "the `address` for other nodes")
	member := flag.String("join", "", "a member's -listen `address`; without it, a new node founds a cluster")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q", flag.Arg(0))
	}
	ctx, stop := serve.Interrupted()
	defer stop()
	if err := run(ctx, *dir, *address, *raftAddress, *member); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir, address, raftAddress, member string) (err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(listener.Addr().String())
	config.LogLevel, config.LogOutput = "WARN", os.Stderr
	n, err := startNode(dir, raftAddress, *config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.stop()) }()
	if n.isNew {
		if err := n.enter(ctx, member); err != nil {
			return err
		}
	} else if members := n.raft.GetConfiguration().Configuration().Servers; !slices.Contains(members, n.self) {
		log.Printf("this node, %v, is not among the members %v: were -listen or -raft changed?", n.self, members)
	}
	log.Printf("%d keys; serving http://%s/kv/KEY", n.machine.data.Len(), listener.Addr())
	return serve.Until(ctx, listener, n.handler())
}

// enter founds a cluster, or keeps trying to join member's, which may not have
// elected a leader yet.
func (n *node) enter(ctx context.Context, member string) error {
	if member == "" {
		return n.found()
	}
	for {
		err := n.join(ctx, member)
		if err == nil {
			return nil
		}
		log.Print("joining: ", err)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}
