package api

import (
	"net"
	"net/http"
	"time"

	"laltweb/internal/storage"
)

// crowdedPoll is how often a full server looks for connections that have become idle.
const crowdedPoll = 10 * time.Millisecond

// limitConnections keeps clients to a quarter of the process's file descriptors, so
// that files can still be opened. At the limit, a new client takes the place of idle ones.
func limitConnections(server *http.Server) *http.Server {
	slots := make(chan struct{}, max(1, storage.DescriptorLimit()/4))
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew: // The server accepts no other client meanwhile.
			takeSlot(server, slots)
		case http.StateClosed, http.StateHijacked:
			<-slots
		}
	}
	return server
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
