package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"tributary/internal/config"
)

// listenOptions are the flags of every server.
type listenOptions struct{ address, certificate, key string }

func (o *listenOptions) addFlags(cmd *cobra.Command, address string) {
	flags := cmd.Flags()
	flags.StringVar(&o.address, "listen", address, "the `address` to listen on")
	flags.StringVar(&o.certificate, "tls-cert", "", "a PEM `file` with the certificate, for HTTPS")
	flags.StringVar(&o.key, "tls-key", "", "a PEM `file` with its key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
}

// isPublic leaves the complaint about a bad address to open.
func (o listenOptions) isPublic() bool {
	address, err := net.ResolveTCPAddr("tcp", o.address)
	return err == nil && !address.IP.IsLoopback()
}

func (o listenOptions) open() (listener net.Listener, scheme string, err error) {
	address, err := net.ResolveTCPAddr("tcp", o.address)
	if err != nil {
		return nil, "", &config.Error{Cause: fmt.Sprintf("--listen takes HOST:PORT: %v", err)}
	}
	if o.certificate == "" {
		listener, err = net.Listen("tcp", address.String())
		return listener, "http", err
	}
	certificate, err := tls.LoadX509KeyPair(o.certificate, o.key)
	if err != nil {
		return nil, "", &config.Error{Cause: fmt.Sprintf("read --tls-cert and --tls-key: %v", err)}
	}
	listener, err = tls.Listen("tcp", address.String(), &tls.Config{Certificates: []tls.Certificate{certificate}})
	return listener, "https", err
}

// serveUntilStopped lets requests finish. The server's timeouts bound the wait.
func serveUntilStopped(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}
