package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually retries f, as a client must while a cluster elects or catches up.
func eventually(t *testing.T, f func() error) {
	t.Helper()
	err := f()
	for deadline := time.Now().Add(2 * time.Minute); err != nil && time.Now().Before(deadline); err = f() {
		time.Sleep(20 * time.Millisecond)
	}
	must(t, err)
}

type member struct {
	*node
	server *httptest.Server
}

func start(t *testing.T, dir string) member {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	config := raft.DefaultConfig()
	config.LocalID, config.LogOutput = raft.ServerID(server.Listener.Addr().String()), io.Discard
	config.HeartbeatTimeout, config.ElectionTimeout = 500*time.Millisecond, 500*time.Millisecond
	config.TrailingLogs = 0 // so that only a snapshot can bring a new node up
	n, err := startNode(dir, "127.0.0.1:0", *config)
	must(t, err)
	server.Config.Handler = n.handler()
	server.Start()
	m := member{n, server}
	t.Cleanup(func() { m.halt(t) })
	return m
}

func (m member) halt(t *testing.T) {
	m.server.Close()
	must(t, m.stop())
}

func (m member) expect(t *testing.T, method, path, body string, status int, answer string) {
	t.Helper()
	eventually(t, func() error {
		request, err := http.NewRequestWithContext(t.Context(), method, m.server.URL+path, strings.NewReader(body))
		must(t, err)
		response, err := m.server.Client().Do(request)
		if err != nil {
			return err // it was sent to a leader that has stopped
		}
		defer response.Body.Close()
		got, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode == http.StatusServiceUnavailable {
			return errors.Join(err, errors.New(string(got)))
		}
		if response.StatusCode != status || !strings.Contains(string(got), answer) {
			t.Fatalf("%s %.20s: got %d %q, want %d %q", method, path, response.StatusCode, got, status, answer)
		}
		return nil
	})
}

// snapshot retries, since raft takes none while a change of members is pending.
func (m member) snapshot(t *testing.T) {
	t.Helper()
	eventually(t, func() error { return m.raft.Snapshot().Error() })
}

func (m member) holds(want map[string]string) error {
	got := maps.Collect(m.machine.data.All())
	if !maps.EqualFunc(got, want, func(a []byte, b string) bool { return string(a) == b }) {
		return fmt.Errorf("%s holds %q, want %q", m.self.ID, got, want)
	}
	return nil
}

func TestLeaderStopsAndANewNodeJoins(t *testing.T) {
	members := []member{start(t, t.TempDir()), start(t, t.TempDir()), start(t, t.TempDir())}
	must(t, members[0].found())
	for _, m := range members[1:] {
		eventually(t, func() error { return m.join(t.Context(), string(members[0].self.ID)) })
	}
	want := map[string]string{}
	put := func(m member, key, value string) {
		m.expect(t, "PUT", "/kv/"+key, value, 204, "")
		want[key] = value
	}
	for i := range 60 {
		put(members[i%3], fmt.Sprint("key/", i), fmt.Sprint("value ", i))
	}
	members[1].expect(t, "PUT", "/kv/"+strings.Repeat("k", 64<<10+1), "", 413, "key")
	members[2].expect(t, "DELETE", "/kv/key/7", "", 204, "")
	delete(want, "key/7")

	var leader member
	eventually(t, func() error {
		i := slices.IndexFunc(members, func(m member) bool { return m.raft.State() == raft.Leader })
		if i < 0 {
			return errors.New("no node leads")
		}
		leader, members = members[i], slices.Delete(slices.Clone(members), i, i+1)
		return nil
	})
	leader.halt(t)
	members[0].expect(t, "GET", "/kv/key/59", "", 200, "value 59")
	members[1].expect(t, "GET", "/kv/key/7", "", 404, "")
	members[0].expect(t, "DELETE", "/members/"+string(leader.self.ID), "", 204, "")
	put(members[1], "after", "the election")

	for _, m := range members {
		eventually(t, func() error { return m.holds(want) })
		m.snapshot(t)
	}
	fresh := start(t, t.TempDir())
	eventually(t, func() error { return fresh.join(t.Context(), string(members[0].self.ID)) })
	put(fresh, "after", "the snapshot")
	for _, m := range append(members, fresh) {
		eventually(t, func() error { return m.holds(want) })
	}
	if index := fresh.raft.Stats()["last_snapshot_index"]; index == "0" {
		t.Error("the new node was not sent a snapshot")
	}
}

func TestRestart(t *testing.T) {
	dir := t.TempDir()
	m := start(t, dir)
	must(t, m.found())
	m.expect(t, "PUT", "/kv/a", "in the snapshot", 204, "")
	m.snapshot(t)
	m.expect(t, "PUT", "/kv/b", "after it", 204, "")
	m.halt(t)

	// Under its new id the node has no vote, so nothing is replayed from the log.
	m = start(t, dir)
	must(t, m.holds(map[string]string{"a": "in the snapshot", "b": "after it"}))
	m.halt(t)

	must(t, os.Remove(filepath.Join(dir, "state.bbt")))
	must(t, start(t, dir).holds(map[string]string{"a": "in the snapshot"}))
}

func TestReplayedEntriesAreSkipped(t *testing.T) {
	m, err := openMachine(filepath.Join(t.TempDir(), "db"))
	must(t, err)
	defer m.store.Close()
	for _, index := range []uint64{1, 2, 1} {
		var data bytes.Buffer
		must(t, gob.NewEncoder(&data).Encode(command{Key: "k", Value: fmt.Append(nil, index)}))
		if response := m.Apply(&raft.Log{Index: index, Data: data.Bytes()}); response != nil {
			t.Fatal(response)
		}
	}
	if value, _ := m.data.Get("k"); string(value) != "2" || m.appliedIndex() != 2 {
		t.Errorf("got %q at index %d, want entry 2", value, m.appliedIndex())
	}
}
