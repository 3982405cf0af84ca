//go:build !linux

package api

import "net/netip"

// ownsSocket takes every loopback client for the user, as these systems are
// rarely shared and have no cheap way to ask.
func ownsSocket(_, _ netip.AddrPort) bool { return true }
