package api

import (
	"net"
	"net/netip"
	"testing"
)

func TestOwnerIsAlsoFoundInTheListOfSockets(t *testing.T) {
	conn, err := net.Dial("tcp", serveFiles(t, nil).Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	client, server := netip.MustParseAddrPort(conn.LocalAddr().String()), netip.MustParseAddrPort(conn.RemoteAddr().String())
	if !ownsListedSocket(client, server) || ownsListedSocket(client, client) {
		t.Error("the open socket is not found, or one that does not exist is")
	}
	if _ = conn.Close(); ownsListedSocket(client, server) {
		t.Error("a closed socket counts as the owner's")
	}
}
