//go:build !linux

package peer

import "net/netip"

// ownsSocket trusts nobody, as these systems do not say who made a socket.
func ownsSocket(_, _ netip.AddrPort) bool { return false }
