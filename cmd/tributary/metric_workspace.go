package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tributary/internal/metric"
	"tributary/internal/metric/answer"
	"tributary/internal/pipeline"
)

// queryWorkspace answers from the verified snapshots, and says on stderr which they were.
// With no files, it takes the workspace's models.
func queryWorkspace(cmd *cobra.Command, request metric.Request, files ...string) (_ *metric.Result, err error) {
	workspace, err := loadWorkspace(cmd)
	if err != nil {
		return nil, err
	}
	metrics, err := pipeline.OpenMetrics(workspace, files...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, metrics.Close()) }()
	resolved, err := metrics.Resolve(cmd.Context(), request)
	if err != nil {
		return nil, err
	}
	found, err := metrics.Run(cmd.Context(), resolved, answer.Limits{})
	if err != nil {
		return nil, err
	}
	printProvenance(cmd.ErrOrStderr(), found.Provenance)
	return found.Result, nil
}

func printProvenance(out io.Writer, p answer.Provenance) {
	fmt.Fprintf(out, "model %s, spec version %s\n", p.Model, p.Version)
	for _, s := range p.Snapshots {
		place := s.Region
		if engine := p.Engines[s.Region]; engine != "" {
			place += ", on " + engine
		}
		fmt.Fprintf(out, "%s at snapshot %d, committed %s, %s (%s)\n", s.Table, s.ID, s.CommittedAt.Format(time.RFC3339), humanize.Time(s.CommittedAt), place)
	}
}
