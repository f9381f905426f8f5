package openmetadata

import "context"

// Ping checks a server's version and the token, as a push does first. It writes nothing.
func Ping(ctx context.Context, url, token string) error {
	options := Options{URL: url, Token: token, FirstWait: defaultFirstWait}
	p := &push{client: newClient(options), Options: options}
	defer p.http.CloseIdleConnections()
	return p.greet(ctx)
}
