package api

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"laltweb/internal/peer"
)

const (
	keyParameter = "api_key"
	// keyHeader is how the page sends the key, percent-encoded. It leaves Authorization to a proxy's own login.
	keyHeader = "X-Api-Key"
)

// An audience is who a route is for.
type audience uint8

const (
	anyone   audience = iota
	pageUser          // those with the key or the server's own account, also by a link from another site
	apiUser           // the same, but not through another site's page
)

// admit applies the access rules.
func (s *server) admit(rq *request, who audience) error {
	if who == anyone {
		return nil
	}
	if who == apiUser && s.fromOtherSite(rq.Request) {
		return newProblem(http.StatusForbidden, "site_refused",
			"the request comes from another site's page; to allow that site, start laltweb with --cors-origin")
	}
	keyed, err := s.checkKey(rq)
	switch {
	case keyed || err != nil || !s.needsKey(rq.Request):
		return err
	case !s.allowsHost(rq.Host):
		return newProblem(http.StatusForbidden, "host_refused",
			"a request to %.100q needs the API key, or laltweb started with --allow-host for that name", rq.Host)
	}
	return unauthorized(rq, "send the API key as \"Authorization: Bearer KEY\", or open the URL that laltweb printed")
}

// needsKey reports whether a request is refused unless it has the key. The host
// counts because a page could point its own name at 127.0.0.1 and read the data as the owner.
func (s *server) needsKey(r *http.Request) bool {
	return !s.allowsHost(r.Host) || s.APIKey != "" && !peer.IsOwner(r.Context())
}

func unauthorized(rq *request, detail string) error {
	rq.w.Header().Set("WWW-Authenticate", `Bearer realm="laltweb"`)
	return newProblem(http.StatusUnauthorized, "unauthorized", "%s", detail)
}

// checkKey reports whether the request has the key or a ticket. A wrong one is an error.
//
// No cookie is set or read: a browser sends a host's cookies to all its ports, and so to other users' servers.
func (s *server) checkKey(rq *request) (bool, error) {
	if s.APIKey == "" {
		return false, nil
	}
	if ticket := rq.values.Get(ticketParameter); ticket != "" {
		if rq.Method == http.MethodPost || !s.acceptsTicket(ticket, rq.URL.Path, rq.values, time.Now()) {
			return false, unauthorized(rq, "this link has expired or was changed; open it from the page again")
		}
		return true, nil
	}
	given := keyOf(rq)
	if given != "" && !sameKey(given, s.APIKey) {
		return false, unauthorized(rq, "the key is wrong; give the one that laltweb printed at its last start, or that of --api-key")
	}
	return given != "", nil
}

// keyOf returns the key that a request gives, or "".
func keyOf(rq *request) string {
	fromPage, _ := url.PathUnescape(rq.Header.Get(keyHeader))
	scheme, bearer, _ := strings.Cut(rq.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		bearer = ""
	}
	return cmp.Or(rq.values.Get(keyParameter), fromPage, strings.TrimSpace(bearer))
}

// sameKey takes "+" and " " for one character, since a key pasted into a URL has its "+" read as a space.
func sameKey(a, b string) bool {
	plain := func(key string) []byte { return []byte(strings.ReplaceAll(key, "+", " ")) }
	return subtle.ConstantTimeCompare(plain(a), plain(b)) == 1
}

func (s *server) allowsHost(hostPort string) bool {
	host := hostName(hostPort)
	if address, err := netip.ParseAddr(host); host == "localhost" || err == nil && address.IsLoopback() {
		return true
	}
	return slices.ContainsFunc(s.AllowHosts, func(allowed string) bool {
		_, afterScheme, _ := strings.Cut(allowed, "://")
		return allowed == "*" || hostName(strings.TrimSuffix(cmp.Or(afterScheme, allowed), "/")) == host
	})
}

func hostName(hostPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), "."))
}

// fromOtherSite goes by Sec-Fetch-Site, and by Origin where browsers do not send that.
func (s *server) fromOtherSite(r *http.Request) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	switch {
	case site == "same-origin" || site == "none" || site == "" && origin == "":
		return false
	case s.allowsOrigin(origin):
		return false
	}
	_, originHost, _ := strings.Cut(origin, "://")
	return site != "" || !strings.EqualFold(originHost, r.Host)
}

func (s *server) allowsOrigin(origin string) bool {
	return origin != "" && (slices.Contains(s.CORSOrigins, strings.ToLower(origin)) || slices.Contains(s.CORSOrigins, "*"))
}

// cleanOrigins spells origins as browsers send them.
func cleanOrigins(origins []string) (clean []string) {
	for _, origin := range origins {
		clean = append(clean, strings.ToLower(strings.TrimRight(strings.TrimSpace(origin), "/")))
	}
	return clean
}
