package peer

import (
	"net"
	"net/netip"
	"testing"
)

// connect returns both ends of a connection, and skips the test if this machine lacks the address.
func connect(t *testing.T, host string) (client, server net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		t.Skip(err)
	}
	defer listener.Close()
	if client, err = net.Dial("tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	if server, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func TestOwnerIsKnownOnEachKindOfLoopback(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1", "127.0.0.2"} {
		t.Run(host, func(t *testing.T) {
			client, server := connect(t, host)
			if !IsOwner(NewContext(t.Context(), server)) {
				t.Error("the owner is not recognised")
			}
			if _ = client.Close(); IsOwner(NewContext(t.Context(), server)) {
				t.Error("a closed socket, which the kernel reports as root's, counts as the owner's")
			}
		})
	}
	if IsOwner(t.Context()) {
		t.Error("a context with no connection counts as the owner's")
	}
}

func TestOwnerIsAlsoFoundInTheListOfSockets(t *testing.T) {
	conn, _ := connect(t, "127.0.0.1")
	client, server := netip.MustParseAddrPort(conn.LocalAddr().String()), netip.MustParseAddrPort(conn.RemoteAddr().String())
	if !ownsListedSocket(client, server) || ownsListedSocket(client, client) {
		t.Error("the open socket is not found, or one that does not exist is")
	}
	if _ = conn.Close(); ownsListedSocket(client, server) {
		t.Error("a closed socket counts as the owner's")
	}
}
