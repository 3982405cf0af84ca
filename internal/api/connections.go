package api

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"laltweb/internal/peer"
	"laltweb/internal/storage"
)

// crowdedPoll is how often a full server looks for connections that have become idle.
const crowdedPoll = 10 * time.Millisecond

// connections gives each client a watchdog, and keeps them to a quarter of the process's file descriptors,
// so that files can still be opened. At the limit, a new client takes the place of idle ones.
type connections struct {
	slots chan struct{}
	// watchdogs has the *watchdog of each open net.Conn.
	watchdogs sync.Map
}

func newConnections() *connections {
	return &connections{slots: make(chan struct{}, max(1, storage.DescriptorLimit()/4))}
}

// accept returns a new connection's context.
func (c *connections) accept(ctx context.Context, conn net.Conn) context.Context {
	w := &watchdog{conn: conn}
	c.watchdogs.Store(conn, w)
	return context.WithValue(peer.NewContext(ctx, conn), watchdogKey{}, w)
}

// note follows a connection's state.
func (c *connections) note(server *http.Server, conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew: // The server accepts no other client meanwhile.
		takeSlot(server, c.slots)
		c.watchdogOf(conn).watch()
	case http.StateClosed, http.StateHijacked:
		c.watchdogOf(conn).stopped.Store(true)
		c.watchdogs.Delete(conn)
		<-c.slots
	}
}

func (c *connections) watchdogOf(conn net.Conn) *watchdog {
	w, _ := c.watchdogs.Load(conn)
	return w.(*watchdog)
}

func takeSlot(server *http.Server, slots chan<- struct{}) {
	select {
	case slots <- struct{}{}:
		return
	default:
	}
	defer server.SetKeepAlivesEnabled(true)
	for {
		server.SetKeepAlivesEnabled(false) // This closes the idle connections, and the others after their replies.
		select {
		case slots <- struct{}{}:
			return
		case <-time.After(crowdedPoll):
		}
	}
}
