package standin

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"
)

const (
	prefix         = "standin"
	namespacesPath = "/v1/" + prefix + "/namespaces"
	namespacePath  = namespacesPath + "/{namespace}"
	tablesPath     = namespacePath + "/tables"
	tablePath      = tablesPath + "/{table}"
	separator      = "\x1f"
)

func (s *Server) newRoutes() *http.ServeMux {
	handlers := map[string]handler{
		"GET " + namespacesPath:                 s.listNamespaces,
		"POST " + namespacesPath:                s.createNamespace,
		"GET " + namespacePath:                  s.loadNamespace,
		"DELETE " + namespacePath:               s.dropNamespace,
		"POST " + namespacePath + "/properties": s.updateNamespace,
		"GET " + tablesPath:                     s.listTables,
		"POST " + tablesPath:                    s.createTable,
		"GET " + tablePath:                      s.loadTable,
		"POST " + tablePath:                     s.commitTable,
		"DELETE " + tablePath:                   s.dropTable,
		"GET " + tablePath + "/credentials":     s.loadCredentials,
	}
	routes := http.NewServeMux()
	var endpoints []string
	for pattern, handle := range handlers {
		routes.Handle(pattern, s.serve(s.signedIn(handle)))
		endpoints = append(endpoints, strings.Replace(pattern, prefix, "{prefix}", 1))
	}
	routes.Handle("POST /v1/oauth/tokens", s.serve(s.issueToken))
	routes.Handle("GET /v1/config", s.serve(s.signedIn(func(http.Header, *http.Request) (any, error) {
		return map[string]any{"defaults": map[string]string{}, "overrides": map[string]string{"prefix": prefix}, "endpoints": endpoints}, nil
	})))
	return routes
}

func namespaceOf(r *http.Request) table.Identifier {
	return strings.Split(r.PathValue("namespace"), separator)
}

func tableOf(r *http.Request) table.Identifier { return append(namespaceOf(r), r.PathValue("table")) }

func dotted(id table.Identifier) string { return strings.Join(id, ".") }

func page[T any](s *Server, r *http.Request, key string, all []T) map[string]any {
	first, _ := strconv.Atoi(r.FormValue("pageToken"))
	asked, _ := strconv.Atoi(r.FormValue("pageSize"))
	first = min(first, len(all))
	end := min(len(all), first+cmp.Or(asked, len(all)), first+cmp.Or(s.PageSize, len(all)))
	body := map[string]any{key: append([]T{}, all[first:end]...), "next-page-token": nil}
	if end < len(all) {
		body["next-page-token"] = strconv.Itoa(end)
	}
	return body
}

// listNamespaces gives one level, where the SQL catalog gives every descendant.
func (s *Server) listNamespaces(_ http.Header, r *http.Request) (any, error) {
	var parent table.Identifier
	if name := r.FormValue("parent"); name != "" {
		parent = strings.Split(name, separator)
	}
	all, err := s.catalog.ListNamespaces(r.Context(), nil)
	children := map[string]table.Identifier{}
	for _, id := range all {
		if len(id) > len(parent) && slices.Equal(id[:len(parent)], parent) {
			children[id[len(parent)]] = id[:len(parent)+1]
		}
	}
	return page(s, r, "namespaces", slices.SortedFunc(maps.Values(children), slices.Compare)), err
}

type namespaceBody struct {
	Namespace  table.Identifier   `json:"namespace"`
	Properties iceberg.Properties `json:"properties"`
}

func (s *Server) createNamespace(_ http.Header, r *http.Request) (any, error) {
	var body namespaceBody
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	return body, s.catalog.CreateNamespace(r.Context(), body.Namespace, body.Properties)
}

func (s *Server) loadNamespace(_ http.Header, r *http.Request) (any, error) {
	properties, err := s.catalog.LoadNamespaceProperties(r.Context(), namespaceOf(r))
	return namespaceBody{namespaceOf(r), properties}, err
}

func (s *Server) dropNamespace(_ http.Header, r *http.Request) (any, error) {
	return nil, s.catalog.DropNamespace(r.Context(), namespaceOf(r))
}

func (s *Server) updateNamespace(_ http.Header, r *http.Request) (any, error) {
	var body struct {
		Removals []string
		Updates  iceberg.Properties
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	return s.catalog.UpdateNamespaceProperties(r.Context(), namespaceOf(r), body.Removals, body.Updates)
}

func (s *Server) listTables(_ http.Header, r *http.Request) (any, error) {
	var ids []table.Identifier
	for id, err := range s.catalog.ListTables(r.Context(), namespaceOf(r)) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.SortFunc(ids, slices.Compare)
	var names []map[string]any
	for _, id := range ids {
		names = append(names, map[string]any{"namespace": catalog.NamespaceFromIdent(id), "name": catalog.TableNameFromIdent(id)})
	}
	return page(s, r, "identifiers", names), nil
}

func (s *Server) createTable(_ http.Header, r *http.Request) (any, error) {
	var body struct {
		Name, Location string
		Schema         *iceberg.Schema
		Spec           *iceberg.PartitionSpec `json:"partition-spec"`
		Staged         bool                   `json:"stage-create"`
		Properties     iceberg.Properties
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	if body.Staged {
		return nil, errors.New("the stand-in does not stage tables")
	}
	id := append(namespaceOf(r), body.Name)
	tbl, err := s.catalog.CreateTable(r.Context(), id, body.Schema, catalog.WithPartitionSpec(body.Spec),
		catalog.WithLocation(cmp.Or(body.Location, s.locationOf(id))), catalog.WithProperties(body.Properties))
	if err != nil {
		return nil, err
	}
	return s.describe(tbl), nil
}

func (s *Server) locationOf(id table.Identifier) string {
	return strings.TrimRight(s.Warehouse, "/") + "/" + strings.Join(id, "/")
}

func (s *Server) describe(tbl *table.Table) map[string]any {
	body := s.credentials(tbl)
	body["metadata-location"], body["metadata"] = tbl.MetadataLocation(), tbl.Metadata()
	return body
}

func (s *Server) credentials(tbl *table.Table) map[string]any {
	if s.Vended == nil {
		return map[string]any{}
	}
	return map[string]any{"storage-credentials": []any{map[string]any{"prefix": tbl.Location(), "config": s.Vended}}}
}

func (s *Server) loadTable(header http.Header, r *http.Request) (any, error) {
	tbl, err := s.catalog.LoadTable(r.Context(), tableOf(r))
	if err != nil {
		return nil, err
	}
	if !s.NoETags {
		tag := fmt.Sprintf(`W/"%x"`, sha256.Sum256([]byte(tbl.MetadataLocation())))
		header.Set("ETag", tag)
		if r.Header.Get("If-None-Match") == tag {
			return nil, refusal{Code: http.StatusNotModified}
		}
	}
	return s.describe(tbl), nil
}

func (s *Server) loadCredentials(_ http.Header, r *http.Request) (any, error) {
	tbl, err := s.catalog.LoadTable(r.Context(), tableOf(r))
	if err != nil {
		return nil, err
	}
	return s.credentials(tbl), nil
}

func (s *Server) commitTable(_ http.Header, r *http.Request) (any, error) {
	var body struct {
		Requirements table.Requirements
		Updates      table.Updates
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, err
	}
	s.commits.Lock()
	defer s.commits.Unlock()
	tbl, err := s.catalog.LoadTable(r.Context(), tableOf(r))
	if err != nil {
		return nil, err
	}
	for _, requirement := range body.Requirements {
		if err := requirement.Validate(tbl.Metadata()); err != nil {
			return nil, refusal{http.StatusConflict, "CommitFailedException", err.Error()}
		}
	}
	metadata, location, err := s.catalog.CommitTable(r.Context(), tableOf(r), nil, body.Updates)
	return map[string]any{"metadata-location": location, "metadata": metadata}, err
}

func (s *Server) dropTable(_ http.Header, r *http.Request) (any, error) {
	return nil, s.catalog.DropTable(r.Context(), tableOf(r))
}
