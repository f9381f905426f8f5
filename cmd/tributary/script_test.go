package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestStories runs testdata/*.txtar, with these commands:
//
//	tributary [exits N] ARGS...       runs the program, and expects exit code N or 0
//	rows [-region R] SQL [LINE...]    expects exactly these CSV lines from a query
//	replace FILE OLD NEW              edits a file
func TestStories(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"tributary": func(ts *testscript.TestScript, _ bool, args []string) {
			want := 0
			if args[0] == "exits" {
				want, _ = strconv.Atoi(args[1])
				args = args[2:]
			}
			input, _ := os.ReadFile(ts.MkAbs("stdin"))
			args = append([]string{"--config", ts.MkAbs("tributary.yaml")}, args...)
			if code := execute(t.Context(), args, strings.NewReader(string(input)), ts.Stdout(), ts.Stderr()); code != want {
				ts.Fatalf("exit code %d, want %d", code, want)
			}
		},
		"rows": func(ts *testscript.TestScript, _ bool, args []string) {
			command := []string{"--config", ts.MkAbs("tributary.yaml"), "query", "--format", "csv"}
			if args[0] == "-region" {
				command, args = append(command, "--region", args[1]), args[2:]
			}
			var out strings.Builder
			execute(t.Context(), append(command, args[0]), nil, &out, &out)
			header, got, _ := strings.Cut(strings.TrimSpace(out.String()), "\n")
			if want := strings.Join(args[1:], "\n"); got != want || strings.HasPrefix(header, "error:") {
				ts.Fatalf("got:\n%s\nwant:\n%s", out.String(), want)
			}
		},
		"replace": func(ts *testscript.TestScript, _ bool, args []string) {
			content := ts.ReadFile(args[0])
			if !strings.Contains(content, args[1]) {
				ts.Fatalf("%s has no %q", args[0], args[1])
			}
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, args[1], args[2])), 0o600))
		},
	}})
}
