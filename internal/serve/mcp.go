package serve

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const instructions = `The holding's agreed metrics, read from verified snapshots. Call list_metrics first, then query_metrics.
Figures are exact decimal strings: quote them as they are, with their snapshots' age. Don't add up ratios, distinct counts
or different currencies; ask again without the grouping.`

// MCP returns the tools, for one caller.
func (s *Service) MCP(principal string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "tributary", Version: "1"}, &mcp.ServerOptions{Instructions: instructions})
	add := func(name, description, input, output string, call func(context.Context, json.RawMessage) (any, error)) {
		tool := &mcp.Tool{
			Name: name, Description: description, InputSchema: schemas()[input], OutputSchema: schemas()[output],
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)},
		}
		server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result := &mcp.CallToolResult{}
			answer, err := call(ctx, request.Params.Arguments)
			if err != nil {
				result.SetError(errors.New(s.explain(err).Reason))
				return result, nil
			}
			text, err := json.Marshal(answer)
			result.StructuredContent, result.Content = json.RawMessage(text), []mcp.Content{&mcp.TextContent{Text: string(text)}}
			return result, err
		})
	}
	add("list_metrics", "List the metrics that you may query, with their meaning and the dimensions to group and filter them by.", "Nothing", "Listing",
		func(ctx context.Context, _ json.RawMessage) (any, error) { return s.List(ctx, principal) })
	add("query_metrics", "Compute metrics of one model, optionally grouped and filtered. It takes names from list_metrics, and no SQL.", "Query", "Answer",
		func(ctx context.Context, arguments json.RawMessage) (any, error) {
			query, err := decodeQuery(arguments)
			if err != nil {
				return nil, err
			}
			return s.Query(ctx, principal, query)
		})
	return server
}

// mcpHandler keeps no sessions, so each request is judged by its own token.
func (s *Service) mcpHandler(principal string) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.MCP(principal) }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: MostRequestBytes, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, // OnThisMachine does that; with tokens, a proxy may stand in front.
	})
}
