package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"tributary/internal/render"
)

// Formats lists what Print takes.
var Formats = []string{"tree", "json", "mermaid"}

// widestIndent keeps a very long chain from filling the screen with its margin.
const widestIndent = 200

// Print writes the trace in one of the Formats.
func (t *Trace) Print(out io.Writer, format string) error {
	if format == "json" {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(t)
	}
	w := bufio.NewWriter(out)
	if format == "mermaid" {
		t.printMermaid(w)
	} else {
		t.printTree(w)
	}
	return w.Flush()
}

func (t *Trace) printTree(w io.Writer) {
	branches := map[Node][]Edge{}
	for _, edge := range t.Edges {
		near, _ := edge.ends(t.Downstream)
		branches[near] = append(branches[near], edge)
	}
	shown := map[Node]bool{t.Root: true}
	var branch func(node Node, indent string)
	branch = func(node Node, indent string) {
		for i, edge := range branches[node] {
			joint, margin := "├─ ", "│  "
			if i == len(branches[node])-1 {
				joint, margin = "└─ ", "   "
			}
			if len(indent) > widestIndent {
				margin = ""
			}
			_, far := edge.ends(t.Downstream)
			line := indent + joint + render.Printable(far.String())
			if edge.Roles != "" {
				line += "  " + edge.Roles
			}
			if shown[far] && len(branches[far]) > 0 {
				fmt.Fprintln(w, line+"  (see above)")
				continue
			}
			shown[far] = true
			fmt.Fprintln(w, line)
			branch(far, indent+margin)
		}
	}
	fmt.Fprintln(w, render.Printable(t.Root.String()))
	branch(t.Root, "")
	if t.Impact != nil {
		list := func(names []string) string { return render.Printable(cmp.Or(strings.Join(names, ", "), "none")) }
		fmt.Fprintf(w, "\ntables     %s\ncontracts  %s\nbrands     %s\n", list(t.Impact.Tables), list(t.Impact.Contracts), list(t.Impact.Brands))
	}
}

var mermaidText = strings.NewReplacer(`"`, "#quot;", "#", "#35;", "<", "#lt;", ">", "#gt;", "&", "#amp;", "`", "#96;")

func (t *Trace) printMermaid(w io.Writer) {
	fmt.Fprintln(w, "flowchart LR")
	ids := map[Node]int{}
	id := func(node Node) int {
		if ids[node] == 0 {
			ids[node] = len(ids) + 1
			fmt.Fprintf(w, "  n%d[\"%s\"]\n", ids[node], mermaidText.Replace(render.Printable(node.String())))
		}
		return ids[node]
	}
	id(t.Root)
	for _, edge := range t.Edges {
		arrow := "-->"
		if edge.Kind == "indirect" {
			arrow = "-.->"
		}
		fmt.Fprintf(w, "  n%d %s n%d\n", id(edge.From), arrow, id(edge.To))
	}
}
