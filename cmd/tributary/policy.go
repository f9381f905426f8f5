package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tributary/internal/config"
	"tributary/internal/pipeline"
	"tributary/internal/policy"
	"tributary/internal/render"
)

func policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Enforce one writer per table, and residency, from the contracts",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(policyBundleCommand(), policyCheckCommand(), policyServeCommand(), policyProxyCommand())
	return cmd
}

// policyLoader reads the policy afresh, with the workspace.
type policyLoader struct {
	cmd              *cobra.Command
	forTrino         bool
	mayLackContracts bool
	source           string
}

func newPolicyLoader(cmd *cobra.Command) *policyLoader {
	l := &policyLoader{cmd: cmd, forTrino: true}
	cmd.Flags().StringVar(&l.source, "source", "", "the `name` of the Trino source that asks, if clusters name tables differently")
	return l
}

func (l *policyLoader) load() (rules *policy.Policy, notes []string, err error) {
	workspace, err := loadWorkspace(l.cmd)
	if err != nil {
		return nil, nil, err
	}
	if l.mayLackContracts && len(workspace.Contracts) == 0 {
		rules, err = policy.New(policy.NewData(workspace, nil))
		return rules, nil, err
	}
	data, notes, err := pipeline.PolicyData(workspace)
	if err != nil {
		return nil, nil, err
	}
	var source config.Source
	if l.source != "" {
		source, err = trinoSource(workspace, l.source)
	}
	if err == nil && l.forTrino {
		err = data.MountTrino(workspace, source.Name)
	}
	if err != nil {
		return nil, nil, err
	}
	rules, err = policy.New(data)
	return rules, notes, err
}

// loadAloud also prints the first few notes.
func (l *policyLoader) loadAloud() (*policy.Policy, error) {
	const shown = 5
	rules, notes, err := l.load()
	for _, note := range notes[:min(len(notes), shown)] {
		l.cmd.PrintErrln("warn  " + render.Printable(note))
	}
	if len(notes) > shown {
		l.cmd.PrintErrf("warn  and %d more; `tributary policy check` lists every table\n", len(notes)-shown)
	}
	return rules, err
}

func policyBundleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bundle [PATH]",
		Short: "Write the policy as an OPA bundle",
		Long: "Writes the Rego, its tests and the contracts' data to PATH: an archive if that ends in .tar.gz,\n" +
			"else a folder. The default is bundle.tar.gz. The same contracts give the same bytes.",
		Example: `  tributary policy bundle && opa run --server --bundle bundle.tar.gz
  tributary policy bundle policy/ && opa test policy/`,
		Args: cobra.MaximumNArgs(1),
	}
	loader := newPolicyLoader(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rules, err := loader.loadAloud()
		if err != nil {
			return err
		}
		path := append(args, "bundle.tar.gz")[0]
		if err := writeBundle(rules, path); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "wrote %s, for %s\n", path, render.Count(len(rules.Tables), "table"))
		return err
	}
	return cmd
}

func writeBundle(rules *policy.Policy, path string) error {
	files, err := rules.Bundle()
	if err != nil {
		return err
	}
	if strings.HasSuffix(path, ".tar.gz") {
		var archive bytes.Buffer
		if err := files.Pack(&archive); err != nil {
			return err
		}
		path, files = filepath.Dir(path), policy.Bundle{filepath.Base(path): archive.String()}
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	for name, content := range files {
		// OPA may be watching, and must not see half a file.
		target := filepath.Join(path, name)
		if err := os.WriteFile(target+".tmp", []byte(content), 0o644); err != nil {
			return err
		}
		if err := os.Rename(target+".tmp", target); err != nil {
			return err
		}
	}
	return nil
}
