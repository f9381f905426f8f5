package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/pipeline"
)

//go:embed starter.yaml
var starter string

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a commented tributary.yaml and each engine's export SQL",
		Long:  "Writes tributary.yaml and export-sql/ENGINE.sql. It overwrites nothing.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path := cmd.Flag("config").Value.String()
			if _, err := os.Stat(path); err == nil {
				return &config.Error{File: path, Cause: "already exists"}
			}
			files := map[string]string{path: starter}
			for name, engine := range pipeline.Engines {
				var statements []string
				for _, feed := range engine.Feeds() {
					if feed.Statement == "" {
						continue // It only comes live.
					}
					statements = append(statements, fmt.Sprintf("-- For `%s` in %s.\n%s\n", feed.Key, config.FileName, strings.TrimSpace(feed.Statement)))
				}
				files[filepath.Join(filepath.Dir(path), "export-sql", name+".sql")] = strings.Join(statements, "\n")
			}
			for _, file := range slices.Sorted(maps.Keys(files)) {
				switch err := create(file, files[file]); {
				case errors.Is(err, fs.ErrExist):
					fmt.Fprintln(cmd.OutOrStdout(), "kept ", file)
				case err != nil:
					return err
				default:
					fmt.Fprintln(cmd.OutOrStdout(), "wrote", file)
				}
			}
			cmd.PrintErrf("\nName your brands and sources in %s, export with the SQL, then `tributary run`.\n", path)
			return nil
		},
	}
}

func create(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
