package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A browser cannot add a header to a download or a new tab, and it keeps their URLs in its
// history. So those URLs carry a ticket in place of the key: "EXPIRY.SIGNATURE", good for one URL.
// The key signs it, so any replica can check it.
const (
	ticketParameter = "_ticket"
	ticketLifetime  = 5 * time.Minute
)

type accessReply struct {
	NeedsKey       bool    `json:"needs_key"`
	KeyIsGenerated bool    `json:"key_is_generated"`
	Ticket         *string `json:"ticket"`
}

func getAccess(rq *request) error {
	link, err := url.Parse(rq.text("link"))
	if err != nil {
		rq.reject("link cannot be read (%v); give a path and query", err)
	}
	if err := rq.done(); err != nil {
		return err
	}
	s := rq.server
	reply := accessReply{NeedsKey: s.needsKey(rq.Request), KeyIsGenerated: s.KeyIsGenerated}
	if reply.NeedsKey && link.Path != "" {
		reply.Ticket = new(s.ticket(link.Path, link.Query(), time.Now().Add(ticketLifetime).Unix()))
	}
	rq.w.Header().Set("Cache-Control", "no-store")
	return rq.json(reply)
}

func (s *server) ticket(path string, query url.Values, expiry int64) string {
	query = maps.Clone(query)
	query.Del(ticketParameter)
	signature := hmac.New(sha256.New, []byte(s.APIKey))
	fmt.Fprintf(signature, "%d %q %s", expiry, path, query.Encode())
	return fmt.Sprintf("%d.%s", expiry, base64.RawURLEncoding.EncodeToString(signature.Sum(nil)))
}

func (s *server) acceptsTicket(ticket, path string, query url.Values, now time.Time) bool {
	digits, _, _ := strings.Cut(ticket, ".")
	expiry, _ := strconv.ParseInt(digits, 10, 64)
	return now.Unix() <= expiry && hmac.Equal([]byte(ticket), []byte(s.ticket(path, query, expiry)))
}
