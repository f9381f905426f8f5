package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/render"
)

func queryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "query [SQL]",
		Short: "Run read-only SQL over the published tables",
		Long:  "Runs DuckDB SQL over the group's tables, or one region's. With no SQL, it reads\nstatements that end in a semicolon. SHOW ALL TABLES lists the tables.",
		Example: `  tributary query "select brand, sum(amount) from gold.chargeback group by 1"
  tributary query --region eu --format csv "select * from silver.quarantine"`,
		Args: cobra.MaximumNArgs(1),
	}
	region := cmd.Flags().String("region", "", "query this region's lake")
	format := addChoice(cmd, "format", "how to print the rows", render.Formats)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		workspace, err := loadWorkspace(cmd)
		if err == nil && *region != "" {
			err = workspace.CheckRegion(*region)
		}
		if err != nil {
			return err
		}
		db, err := pipeline.OpenReader(cmd.Context(), workspace, cmp.Or(*region, config.Group), strings.Join(args, ""))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, db.Close()) }()
		answer := func(query string) error {
			return render.Query(cmd.Context(), db, query, format.value, cmd.OutOrStdout())
		}
		if len(args) == 1 {
			return answer(args[0])
		}
		return prompt(cmd, answer)
	}
	return cmd
}

// prompt answers statements as they come. A script stops at its first error; a person goes on.
func prompt(cmd *cobra.Command, answer func(query string) error) error {
	readLine, interactive := lineReader(cmd)
	for statement := ""; ; {
		line, err := readLine(statement != "")
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		statement = strings.TrimLeft(statement+line+"\n", " \t\r\n")
		switch text := strings.TrimSpace(statement); {
		case text == "exit" || text == "quit" || text == `\q` || ended && text == "":
			return nil
		case ended || strings.HasSuffix(text, ";"):
			statement = ""
			if err := answer(text); err != nil && interactive {
				fmt.Fprintln(cmd.ErrOrStderr(), "error:", err)
			} else if err != nil || ended {
				return err
			}
		}
	}
}

func lineReader(cmd *cobra.Command) (read func(continued bool) (string, error), interactive bool) {
	in, ok := cmd.InOrStdin().(*os.File)
	if !ok || !term.IsTerminal(int(in.Fd())) {
		lines := bufio.NewReader(cmd.InOrStdin())
		return func(bool) (string, error) {
			line, err := lines.ReadString('\n')
			return strings.TrimSuffix(line, "\n"), err
		}, false
	}
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{in, cmd.ErrOrStderr()}, "")
	return func(continued bool) (string, error) {
		state, err := term.MakeRaw(int(in.Fd()))
		if err != nil {
			return "", err
		}
		terminal.SetPrompt(map[bool]string{false: "tributary> ", true: "       ... "}[continued])
		line, err := terminal.ReadLine()
		return line, errors.Join(err, term.Restore(int(in.Fd()), state))
	}, true
}
