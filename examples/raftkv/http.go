package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/hashicorp/raft"

	"github.com/offheap-go/bbtree/examples/internal/serve"
)

func (n *node) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /kv/{key...}", func(w http.ResponseWriter, r *http.Request) {
		if value, found, err := n.get(r.PathValue("key")); err != nil {
			n.answer(w, r, err)
		} else {
			serve.WriteValue(w, value, found)
		}
	})
	mux.HandleFunc("PUT /kv/{key...}", func(w http.ResponseWriter, r *http.Request) {
		if value, ok := serve.ReadValue(w, r); ok {
			n.answer(w, r, n.apply(command{Key: r.PathValue("key"), Value: value}))
		}
	})
	mux.HandleFunc("DELETE /kv/{key...}", func(w http.ResponseWriter, r *http.Request) {
		n.answer(w, r, n.apply(command{Key: r.PathValue("key"), Delete: true}))
	})
	mux.HandleFunc("PUT /members/{id}/{address}", func(w http.ResponseWriter, r *http.Request) {
		id, address := r.PathValue("id"), r.PathValue("address")
		if _, _, err := net.SplitHostPort(address); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		n.answer(w, r, n.raft.AddVoter(raft.ServerID(id), raft.ServerAddress(address), 0, timeout).Error())
	})
	mux.HandleFunc("DELETE /members/{id}", func(w http.ResponseWriter, r *http.Request) {
		n.answer(w, r, n.raft.RemoveServer(raft.ServerID(r.PathValue("id")), 0, timeout).Error())
	})
	return mux
}

// answer sends the client to the leader, if that is what it needs.
func (n *node) answer(w http.ResponseWriter, r *http.Request, err error) {
	if _, leader := n.raft.LeaderWithID(); errors.Is(err, raft.ErrNotLeader) && leader != "" {
		http.Redirect(w, r, "http://"+string(leader)+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		return
	}
	serve.WriteOutcome(w, err)
}

// join asks the member at an HTTP address to add this node to its cluster.
func (n *node) join(ctx context.Context, member string) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	url := fmt.Sprintf("http://%s/members/%s/%s", member, n.self.ID, n.self.Address)
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusNoContent {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 200))
		return fmt.Errorf("%s answered %d %q", member, response.StatusCode, strings.TrimSpace(string(reason)))
	}
	return nil
}
