package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/lake"
	"tributary/internal/pipeline"
	"tributary/internal/render"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the last runs, and how fresh the figures are",
		Args:  cobra.NoArgs,
	}
	runs := cmd.Flags().Uint16("runs", 3, "how many runs to show per lake")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		workspace, err := loadWorkspace(cmd)
		if err != nil {
			return err
		}
		db, err := pipeline.OpenStatus(cmd.Context(), workspace)
		out := cmd.OutOrStdout()
		if errors.Is(err, lake.ErrNoLake) {
			fmt.Fprintln(out, "Nothing has run here yet: start with `tributary run`.")
			return nil
		}
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		err = render.Query(cmd.Context(), db, fmt.Sprintf(`
			select lake, strftime(started_at, '%%Y-%%m-%%d %%H:%%M:%%S') as "started (UTC)", status, as_of as "as of",
				round(epoch(finished_at - started_at), 1) as seconds,
				len(list_filter(json_extract_string(checks, '$[*].failures'), lambda n: n <> '0')) - (status = 'stopped')::int as warnings, problem
			from runs
			qualify row_number() over (partition by lake order by started_at desc) <= %d
				or started_at = max(started_at) filter (status = '%s') over (partition by lake)
			order by lake = '%s', lake, started_at desc`, *runs, pipeline.Published, config.Group), "table", out)
		if err != nil {
			return err
		}
		var name, problem string
		err = db.Each(cmd.Context(), "select lake, problem from unreadable order by lake", []any{&name, &problem}, func() error {
			_, err := fmt.Fprintf(out, "The lake of %s can't be read: %s\n", name, render.Printable(strings.Join(strings.Fields(problem), " ")))
			return err
		})
		if err != nil {
			return err
		}
		fmt.Fprintln(out)
		return render.Query(cmd.Context(), db, `
			select source, engine, region, statements, last_statement_day as "history to", last_billed_day as "bill to",
				strftime(good_at, '%Y-%m-%d %H:%M') as "last read (UTC)",
				case when not is_stale then 'current' when good_at is null then 'missing: ' || stale_reason else 'stale: ' || stale_reason end as state
			from sources order by region, source`, "table", out)
	}
	return cmd
}
