package api

import (
	"cmp"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

const keyParameter = "api_key"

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
	case keyed || err != nil:
		return err
	case !s.allowsHost(rq.Host):
		// Otherwise a page could point its own name at 127.0.0.1 and read the data as the owner.
		return newProblem(http.StatusForbidden, "host_refused",
			"a request to %.100q needs the API key, or laltweb started with --allow-host for that name", rq.Host)
	case s.APIKey == "" || peerOf(rq.Request).isOwner():
		return nil
	}
	return unauthorized(rq, "send the API key as \"Authorization: Bearer KEY\", or open the URL that laltweb printed")
}

func unauthorized(rq *request, detail string) error {
	rq.w.Header().Set("WWW-Authenticate", `Bearer realm="laltweb"`)
	return newProblem(http.StatusUnauthorized, "unauthorized", "%s", detail)
}

// checkKey reports whether the request has the key. A wrong one is an error,
// unless it is a cookie, which an earlier run of the server may have left.
func (s *server) checkKey(rq *request) (bool, error) {
	if s.APIKey == "" {
		return false, nil
	}
	isKey := func(text string) bool { return subtle.ConstantTimeCompare([]byte(text), []byte(s.APIKey)) == 1 }
	if given := rq.values.Get(keyParameter); given != "" {
		if !isKey(given) {
			return false, unauthorized(rq, "api_key is wrong; open the URL that laltweb printed at its last start")
		}
		// Other users' servers may share the host, under other paths. Without a
		// path, a browser keeps the cookie to the page's, whatever a proxy has stripped.
		path := s.BasePath + "/"
		if rq.URL.Path == "/" {
			path = ""
		}
		http.SetCookie(&rq.w, &http.Cookie{ //nolint:gosec // Secure is set where there is TLS.
			Name: s.cookieName(rq), Value: url.QueryEscape(s.APIKey), Path: path, HttpOnly: true,
			SameSite: http.SameSiteLaxMode, Secure: rq.Header.Get("X-Forwarded-Proto") == "https",
		})
		return true, nil
	}
	if scheme, given, _ := strings.Cut(rq.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		if !isKey(strings.TrimSpace(given)) {
			return false, unauthorized(rq, "the bearer key is wrong; send the one that laltweb printed, or that of --api-key")
		}
		return true, nil
	}
	if len(rq.Header["Cookie"]) == 0 {
		return false, nil
	}
	return slices.ContainsFunc(rq.CookiesNamed(s.cookieName(rq)), func(c *http.Cookie) bool {
		given, _ := url.QueryUnescape(c.Value)
		return isKey(given)
	}), nil
}

// cookieName differs by port and base path, since all servers of one host share its cookies.
func (s *server) cookieName(rq *request) string {
	_, port, _ := net.SplitHostPort(rq.Host)
	return fmt.Sprintf("laltweb_%08x", uint32(xxh3.HashString(port+s.BasePath)))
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
