// Package peer tells whether the other end of a TCP connection runs as this
// process's user. Only Linux can say; elsewhere the answer is always no.
package peer

import (
	"context"
	"net"
	"sync"
)

type contextKey struct{}

// NewContext returns a context for [IsOwner]. It suits http.Server's ConnContext.
func NewContext(ctx context.Context, conn net.Conn) context.Context {
	// The kernel is asked once a connection, and only if a request needs the answer.
	return context.WithValue(ctx, contextKey{}, sync.OnceValue(func() bool {
		client, _ := conn.RemoteAddr().(*net.TCPAddr)
		server, _ := conn.LocalAddr().(*net.TCPAddr)
		return client != nil && server != nil && client.IP.IsLoopback() && ownsSocket(client.AddrPort(), server.AddrPort())
	}))
}

// IsOwner reports whether the context's connection comes over loopback from this process's user.
func IsOwner(ctx context.Context) bool {
	isOwner, ok := ctx.Value(contextKey{}).(func() bool)
	return ok && isOwner()
}
