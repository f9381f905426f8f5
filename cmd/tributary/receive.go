package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tributary/ingest/trino"
	"tributary/internal/config"
)

const tokenVariable = "TRIBUTARY_RECEIVE_TOKEN"

type receiveOptions struct {
	listenOptions
	source, tokenFile string
}

func receiveCommand() *cobra.Command {
	var options receiveOptions
	cmd := &cobra.Command{
		Use:   "receive",
		Short: "Keep the events that Trino's HTTP event listener sends",
		Long: "Writes each completed query to the folder that the source's `queries` names, and answers\n" +
			"once it is on disk. Beyond loopback it needs a token, from --token-file or " + tokenVariable + ".",
		Example: `  tributary receive
  tributary receive --source north_trino --listen :8090 --token-file /etc/tributary/token`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return receive(cmd, options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.source, "source", "", "the Trino source's `name`, if there are several")
	flags.StringVar(&options.tokenFile, "token-file", "", "a `file` with the bearer token that Trino must send")
	options.addFlags(cmd, "127.0.0.1:8090")
	return cmd
}

func receive(cmd *cobra.Command, options receiveOptions) (err error) {
	workspace, err := loadWorkspace(cmd)
	if err != nil {
		return err
	}
	source, err := trinoSource(workspace, options.source)
	if err != nil {
		return err
	}
	token, err := options.token()
	if err != nil {
		return err
	}
	if token == "" && options.isPublic() {
		return &config.Error{Cause: fmt.Sprintf(
			"whoever can reach %s could add cost to a brand: give a token with --token-file or %s", options.address, tokenVariable)}
	}
	listener, scheme, err := options.open()
	if err != nil {
		return err
	}
	journal, err := trino.OpenJournal(workspace, source)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer func() { err = errors.Join(err, journal.Close()) }()

	cmd.PrintErrf("receiving %s's events at %s://%s/ into %s\n", source.Name, scheme, listener.Addr(), journal.Dir)
	warnings := log.New(cmd.ErrOrStderr(), "warn  ", log.LstdFlags|log.LUTC)
	server := &http.Server{Handler: trino.Receiver(journal, token, warnings), ErrorLog: warnings, ReadTimeout: time.Minute, IdleTimeout: time.Hour}
	return serveUntilStopped(cmd.Context(), server, listener)
}

func trinoSource(workspace *config.Config, name string) (config.Source, error) {
	var names []string
	var found []config.Source
	for _, source := range workspace.Sources {
		if source.Engine == config.Trino {
			names = append(names, source.Name)
			if name == "" || strings.EqualFold(name, source.Name) {
				found = append(found, source)
			}
		}
	}
	cause := "choose a Trino source with --source: " + strings.Join(names, ", ")
	switch {
	case len(found) == 1:
		return found[0], nil
	case names == nil:
		cause = "no source has `engine: trino`"
	case name != "":
		cause = config.Unknown("Trino source", name, names)
	}
	return config.Source{}, &config.Error{Cause: cause}
}

func (o receiveOptions) token() (string, error) {
	if o.tokenFile == "" {
		return strings.TrimSpace(os.Getenv(tokenVariable)), nil
	}
	content, err := os.ReadFile(o.tokenFile)
	if err != nil {
		return "", &config.Error{Cause: fmt.Sprintf("read --token-file: %v", errors.Unwrap(err))} // The path may be the token.
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	if token == "" {
		return "", &config.Error{File: o.tokenFile, Cause: "the file is empty"}
	}
	return token, nil
}
