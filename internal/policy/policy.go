// Package policy decides who may write and read each table. The rules are fixed
// Rego; the data comes from the contracts and the workspace's `policy`.
//
//	data, _, err := pipeline.PolicyData(workspace)
//	rules, err := policy.New(data)
//	decision, err := rules.Decide(ctx, policy.Request{Principal: caller, Action: policy.Read, Table: "lakehouse.north.orders"})
//
// Package token finds the caller.
package policy

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// Action is something done to a table.
type Action string

// The actions.
const (
	// Read is of rows and metadata. It covers every column or none.
	Read Action = "read"
	// Aggregate is of totals that are worked out in the table's region. Its readers may have
	// any, and the group those that name no personal column.
	Aggregate Action = "aggregate"
	// Write creates, changes, renames or drops.
	Write Action = "write"
	// Maintain compacts and expires.
	Maintain Action = "maintain"
	// Verify moves the `verified` tag.
	Verify Action = "verify"
)

// Actions lists them.
var Actions = []string{string(Read), string(Aggregate), string(Write), string(Maintain), string(Verify)}

// Request is one question. A table that no contract covers is denied unless it is `ungoverned`.
type Request struct {
	Principal string `json:"principal"`
	Action    Action `json:"action"`
	Table     string `json:"table,omitempty"`
	// Namespace, instead of Table, asks whether the action is allowed on anything beneath.
	Namespace string `json:"namespace,omitempty"`
	// Columns are those whose values an aggregate could show: what it groups or filters by,
	// and what it measures other than by counting.
	Columns []string  `json:"columns,omitempty"`
	At      time.Time `json:"-"` // Now, if zero.
}

// Decision is the answer. Reason, given for a refusal, may name the table's writer or a column.
type Decision struct {
	Allow  bool   `json:"allow"`
	Reason string `json:"reason"`
}

// Policy is safe for concurrent use, and never changes.
type Policy struct {
	*Data
	compiler *ast.Compiler
	store    storage.Store
}

//go:embed rego/*.rego
var files embed.FS

// sources has the Rego and its tests, by file name.
func sources() map[string]string {
	texts := map[string]string{}
	paths, _ := fs.Glob(files, "rego/*") // The files are embedded.
	for _, path := range paths {
		text, _ := files.ReadFile(path)
		texts[strings.TrimPrefix(path, "rego/")] = string(text)
	}
	return texts
}

var compiled = sync.OnceValues(func() (*ast.Compiler, error) {
	modules := sources()
	for name := range modules {
		if strings.HasSuffix(name, "_test.rego") {
			delete(modules, name)
		}
	}
	return ast.CompileModules(modules)
})

// New compiles the Rego, the first time that it is called.
func New(data *Data) (*Policy, error) {
	compiler, err := compiled()
	if err != nil {
		return nil, err
	}
	store := inmem.NewFromObjectWithOpts(map[string]any{"contracts": data}, inmem.OptReturnASTValuesOnRead(true))
	return &Policy{data, compiler, store}, nil
}

// Decide answers a request. An error comes with a refusal.
func (p *Policy) Decide(ctx context.Context, request Request) (Decision, error) {
	request.Table, request.Namespace = strings.ToLower(request.Table), strings.ToLower(request.Namespace)
	result, err := p.evaluate(ctx, "tributary/access/decision", request, request.At)
	answer, ok := result.(map[string]any)
	if !ok {
		return Decision{}, errors.Join(err, errors.New("the policy gave no decision"))
	}
	reason, _ := answer["reason"].(string)
	return Decision{answer["allow"] == true, reason}, nil
}

// IsEngine reports whether a principal acts for many users.
func (p *Policy) IsEngine(ctx context.Context, principal string) (bool, error) {
	result, err := p.Evaluate(ctx, "tributary/access/is_engine", Request{Principal: principal})
	return result == true, err
}

// IsGroup reports whether a principal is one of the group's.
func (p *Policy) IsGroup(ctx context.Context, principal string) (bool, error) {
	result, err := p.Evaluate(ctx, "tributary/access/asks_for_group", Request{Principal: principal})
	return result == true, err
}

// Evaluate returns a document such as trino/allow for an engine's own request, or nil if it is undefined.
func (p *Policy) Evaluate(ctx context.Context, path string, input any) (any, error) {
	return p.evaluate(ctx, path, input, time.Time{})
}

func (p *Policy) evaluate(ctx context.Context, path string, input any, at time.Time) (any, error) {
	value, err := ast.InterfaceToValue(input)
	if err != nil {
		return nil, err
	}
	document := ast.DefaultRootRef.Copy()
	for part := range strings.SplitSeq(path, "/") {
		document = append(document, ast.StringTerm(part))
	}
	transaction, err := p.store.NewTransaction(ctx)
	if err != nil {
		return nil, err
	}
	defer p.store.Abort(ctx, transaction)
	results, err := topdown.NewQuery(ast.NewBody(ast.Equality.Expr(ast.NewTerm(document), ast.VarTerm("result")))).
		WithCompiler(p.compiler).WithStore(p.store).WithTransaction(transaction).WithInput(ast.NewTerm(value)).WithTime(at).Run(ctx)
	if err != nil || len(results) == 0 {
		return nil, err
	}
	return ast.JSON(results[0]["result"].Value)
}
