package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// CheckAddress refuses an address to listen on that other machines can reach, unless there is a token.
func (c Config) CheckAddress(address net.Addr) error {
	if c.Token != "" || c.Unguarded || isLoopback(address.String()) {
		return nil
	}
	return fmt.Errorf("other machines can reach %s, so it needs a token", address)
}

// isLoopback reports whether a host, which may have a port, is this machine whatever DNS says.
func isLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return err == nil && ip.IsLoopback() || strings.EqualFold(name, "localhost")
}

// admit returns why a request is not to be answered, if it is not.
func (c *Config) admit(e *exchange) error {
	switch r := e.request; {
	case c.Unguarded:
	case c.Token != "":
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		given, want := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(c.Token)) // so that the length does not show
		if subtle.ConstantTimeCompare(given[:], want[:]) == 0 || !strings.EqualFold(scheme, "Bearer") {
			e.header.Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "send the server's token in the header Authorization: Bearer TOKEN")
		}
	// A web page can reach loopback under a name of its own site that it has pointed there.
	case !isLoopback(r.RemoteAddr) || !isLoopback(r.Host):
		return refuse(http.StatusForbidden, "without a token, the server answers only this machine, at localhost, 127.0.0.1 or [::1]")
	case r.Header.Get("Origin") != "" || fromPage(r.Header.Get("Sec-Fetch-Site")):
		return refuse(http.StatusForbidden, "without a token, the server answers no web page")
	}
	return nil
}

// fromPage reads the header by which a browser tells a page's request from an address that was typed.
func fromPage(site string) bool { return site != "" && site != "none" }
