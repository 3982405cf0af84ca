package api

import (
	"net"
	"net/http"
	"sync"
)

// A peer is the other end of a connection.
type peer struct {
	// isOwner reports whether it is on loopback and runs as the server's user.
	isOwner func() bool
}

type peerKey struct{}

func newPeer(conn net.Conn) peer {
	return peer{isOwner: sync.OnceValue(func() bool {
		client, _ := conn.RemoteAddr().(*net.TCPAddr)
		server, _ := conn.LocalAddr().(*net.TCPAddr)
		return client != nil && server != nil && client.IP.IsLoopback() && ownsSocket(client.AddrPort(), server.AddrPort())
	})}
}

func peerOf(r *http.Request) peer {
	if p, ok := r.Context().Value(peerKey{}).(peer); ok {
		return p
	}
	return peer{isOwner: func() bool { return false }}
}
