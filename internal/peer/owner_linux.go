package peer

import (
	"encoding/binary"
	"net"
	"net/netip"
	"os"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// These are the structures of linux/inet_diag.h.
type (
	socketID struct {
		SourcePort, DestinationPort [2]byte // big-endian
		Source, Destination         [16]byte
		Interface                   uint32
		Cookie                      [2]uint32
	}
	diagRequest struct {
		unix.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              socketID
	}
	diagReply struct {
		unix.NlMsghdr
		Family, State, Timer, Retransmits      uint8
		ID                                     socketID
		Expires, Unread, Unsent, UserID, Inode uint32
	}
)

// ownsSocket asks the kernel whether this user made the socket that leads from
// client to server. That takes microseconds, where /proc/net/tcp takes milliseconds.
func ownsSocket(client, server netip.AddrPort) bool {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0)}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	if client.Addr().Unmap().Is4() {
		request.Family = unix.AF_INET
	}
	id := &request.ID
	binary.BigEndian.PutUint16(id.SourcePort[:], client.Port())
	binary.BigEndian.PutUint16(id.DestinationPort[:], server.Port())
	copy(id.Source[:], client.Addr().Unmap().AsSlice())
	copy(id.Destination[:], server.Addr().Unmap().AsSlice())
	id.Cookie = [2]uint32{^uint32(0), ^uint32(0)} // any

	reply, err := askKernel(request)
	if err != nil || reply.Type != unix.SOCK_DIAG_BY_FAMILY {
		return ownsListedSocket(client, server)
	}
	// Failing the socket itself, the kernel answers with a listener on the client's port.
	return reply.ID.DestinationPort == id.DestinationPort && isOurs(uint64(reply.UserID), uint64(reply.Inode))
}

// isOurs also goes by the inode, since a closed socket has none and is reported as root's.
func isOurs(userID, inode uint64) bool { return inode != 0 && userID == uint64(os.Geteuid()) }

// ownsListedSocket is ownsSocket for sandboxes and emulators, such as gVisor and qemu, that lack the quick way.
func ownsListedSocket(client, server netip.AddrPort) bool {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return false
	}
	is := func(want netip.AddrPort, ip net.IP, port uint64) bool {
		return port == uint64(want.Port()) && ip.Equal(want.Addr().AsSlice())
	}
	v4, _ := proc.NetTCP()  //nolint:staticcheck // It is deprecated for netlink, which has just failed.
	v6, _ := proc.NetTCP6() //nolint:staticcheck // The same.
	for _, socket := range append(v4, v6...) {
		if is(client, socket.LocalAddr, socket.LocalPort) && is(server, socket.RemAddr, socket.RemPort) {
			return isOurs(socket.UID, socket.Inode)
		}
	}
	return false
}

func askKernel(request diagRequest) (reply diagReply, err error) {
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return reply, err
	}
	defer unix.Close(socket)
	buffer := make([]byte, 1024)
	message, _ := binary.Append(buffer[:0], binary.NativeEndian, request)
	if err := unix.Sendto(socket, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return reply, err
	}
	n, _, err := unix.Recvfrom(socket, buffer, unix.MSG_DONTWAIT) // The reply is queued before Sendto returns.
	if err == nil {
		_, err = binary.Decode(buffer[:n], binary.NativeEndian, &reply)
	}
	return reply, err
}
