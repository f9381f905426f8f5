package main

import (
	"io"
	"log/slog"
	"strings"
	"time"
)

// jsonLog stands in for stderr under --log-format json, so that every line there is JSON.
type jsonLog struct {
	*slog.Logger
	stderr io.Writer
}

func newJSONLog(stderr io.Writer) jsonLog {
	return jsonLog{slog.New(slog.NewJSONHandler(stderr, nil)), stderr}
}

// Write takes what a command prints as plain text.
func (l jsonLog) Write(text []byte) (int, error) {
	l.Info(strings.TrimSpace(string(text)))
	return len(text), nil
}

// loggerOf returns the log of a command that runs for days, whose lines need their time.
func loggerOf(stderr io.Writer) *slog.Logger {
	if log, ok := stderr.(jsonLog); ok {
		return log.Logger
	}
	return slog.New(slog.NewTextHandler(stderr, nil))
}

func inSeconds(took time.Duration) float64 { return float64(took.Milliseconds()) / 1000 }
