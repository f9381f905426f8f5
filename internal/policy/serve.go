package policy

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// MaxRequestBytes is room for Trino to have some 100,000 tables filtered at once.
const MaxRequestBytes = 16 << 20

// Endpoints are the documents that engines ask for, as paths below /v1/data/.
const (
	PolarisPath    = "polaris/authz"
	TrinoPath      = "trino/allow"
	TrinoBatchPath = "trino/batch"
)

// ReadInput reads an engine's request, with or without OPA's {"input": …} around it.
func ReadInput(body io.Reader) (map[string]any, error) {
	var request map[string]any
	decoder := json.NewDecoder(body)
	decoder.UseNumber()
	if err := decoder.Decode(&request); err != nil {
		return nil, err
	}
	if decoder.More() {
		return nil, errors.New("more follows the request")
	}
	if input, ok := request["input"].(map[string]any); ok {
		return input, nil
	}
	return request, nil
}

// Answer is the result at one of the paths. Of Polaris's package it has only `allow`.
func (p *Policy) Answer(ctx context.Context, path string, input any) (any, error) {
	if path != PolarisPath {
		return p.Evaluate(ctx, path, input)
	}
	allow, err := p.Evaluate(ctx, path+"/allow", input)
	return map[string]any{"allow": allow}, err
}

// Handler is the part of OPA's HTTP API that Polaris and Trino call. It serves no data and takes no policies.
func Handler(current func() *Policy) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, struct{}{}) })
	for _, path := range []string{PolarisPath, PolarisPath + "/allow", TrinoPath, TrinoBatchPath} {
		routes.HandleFunc("POST /v1/data/"+path, func(w http.ResponseWriter, r *http.Request) {
			input, err := ReadInput(http.MaxBytesReader(w, r.Body, MaxRequestBytes))
			if err != nil {
				reply(w, http.StatusBadRequest, map[string]string{"code": "invalid_parameter", "message": err.Error()})
			} else if result, err := current().Answer(r.Context(), path, input); err != nil {
				reply(w, http.StatusInternalServerError, map[string]string{"code": "internal_error", "message": err.Error()})
			} else {
				reply(w, http.StatusOK, map[string]any{"result": result})
			}
		})
	}
	return routes
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only when the caller has gone.
}
