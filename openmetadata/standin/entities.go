package standin

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// kind is a type of entity.
type kind struct {
	name, collection, schema string
	parentField              string
	parent                   *kind
}

var (
	services         = &kind{name: "databaseService", collection: "/services/databaseServices", schema: "api/services/createDatabaseService.json"}
	databases        = &kind{"database", "/databases", "api/data/createDatabase.json", "service", services}
	schemas          = &kind{"databaseSchema", "/databaseSchemas", "api/data/createDatabaseSchema.json", "database", databases}
	tables           = &kind{"table", "/tables", "api/data/createTable.json", "databaseSchema", schemas}
	queries          = &kind{"query", "/queries", "api/data/createQuery.json", "service", services}
	pipelineServices = &kind{name: "pipelineService", collection: "/services/pipelineServices", schema: "api/services/createPipelineService.json"}
	pipelines        = &kind{"pipeline", "/pipelines", "api/data/createPipeline.json", "service", pipelineServices}
	testDefinitions  = &kind{name: "testDefinition", collection: "/dataQuality/testDefinitions", schema: "api/tests/createTestDefinition.json"}
	testCases        = &kind{name: "testCase", collection: "/dataQuality/testCases", schema: "api/tests/createTestCase.json"}
	contracts        = &kind{name: "dataContract", collection: "/dataContracts", schema: "api/data/createDataContract.json"}
	metrics          = &kind{name: "metric", collection: "/metrics", schema: "api/data/createMetric.json"}
	people           = &kind{name: "user", collection: "/users"}
	teams            = &kind{name: "team", collection: "/teams"}
	types            = &kind{name: "type", collection: "/metadata/types"}
	tags             = &kind{name: "tag", collection: "/tags"}

	kinds = []*kind{services, databases, schemas, tables, queries, pipelineServices, pipelines, testDefinitions, testCases, contracts, metrics, people, teams, types, tags}
)

// related fields come back only when they are asked for.
var related = []string{
	"columns", "tags", "owners", "extension", "lifeCycle", "usageSummary", "queryUsedIn", "tasks", "pipelineStatus", "testCaseResult", "customProperties",
}

func (s *Server) routeEntities() {
	for _, k := range kinds {
		s.route("GET "+k.collection, func(c call) (int, any) { return http.StatusOK, s.list(k, c) })
		s.route("GET "+k.collection+"/name/{fqn}", func(c call) (int, any) { return s.show(k, s.state.byName[k][c.PathValue("fqn")], c) })
		s.route("GET "+k.collection+"/{id}", func(c call) (int, any) { return s.show(k, s.state.byID[c.PathValue("id")], c) })
		s.route("POST "+k.collection, func(c call) (int, any) { return s.store(k, c, c.body) })
		s.route("PUT "+k.collection, func(c call) (int, any) { return s.store(k, c, c.body) })
		s.route("PATCH "+k.collection+"/{id}", func(c call) (int, any) { return http.StatusOK, s.patch(s.withID(k, c.PathValue("id")), c) })
		s.route("DELETE "+k.collection+"/{id}", func(c call) (int, any) {
			r := s.withID(k, c.PathValue("id"))
			if r.Object["deleted"] = true; c.FormValue("hardDelete") == "true" {
				s.state.remove(r)
			}
			return http.StatusOK, r.Object
		})
	}
	for _, k := range []*kind{databases, schemas, tables, pipelines, queries} {
		s.route("PUT "+k.collection+"/bulk", func(c call) (int, any) { return http.StatusOK, s.bulk(k, c) })
	}
}

func (s *Server) show(k *kind, r *record, c call) (int, any) {
	if r == nil || c.FormValue("include") != "all" {
		live(r, k, c.URL.Path)
	}
	return http.StatusOK, r.view(c)
}

func (r *record) view(c call) Object {
	view, asked := maps.Clone(r.Object), strings.Split(c.FormValue("fields"), ",")
	for _, field := range asked {
		expect(field == "" || slices.Contains(related, field), "Invalid field name %s", field)
	}
	maps.DeleteFunc(view, func(field string, _ any) bool {
		return slices.Contains(related, field) && !slices.Contains(asked, field) && field != "columns"
	})
	return view
}

func (s *Server) list(k *kind, c call) Object {
	after, err := base64.StdEncoding.DecodeString(c.FormValue("after"))
	expect(err == nil, "bad cursor")
	limit, err := strconv.Atoi(cmp.Or(c.FormValue("limit"), "10"))
	expect(err == nil && limit > 0 && limit <= 1000, "bad limit")
	limit = min(limit, cmp.Or(s.PageSize, limit))
	var within *record
	for parameter, ancestor := range map[string]*kind{"service": services, "database": databases, "databaseSchema": schemas} {
		if fqn := c.FormValue(parameter); fqn != "" {
			within = cmp.Or(s.state.byName[ancestor][fqn], &record{})
		}
	}
	var names []string
	for fqn, r := range s.state.byName[k] {
		category := c.FormValue("category")
		if (within == nil || r.isWithin(within)) && (!r.isDeleted() || c.FormValue("include") == "all") && (category == "" || r.Object["category"] == category) {
			names = append(names, fqn)
		}
	}
	data, paging := []Object{}, Object{"total": len(names)}
	slices.Sort(names)
	names = slices.DeleteFunc(names, func(fqn string) bool { return fqn <= string(after) })
	for _, fqn := range names[:min(limit, len(names))] {
		data = append(data, s.state.byName[k][fqn].view(c))
	}
	if len(names) > limit {
		paging["after"] = base64.StdEncoding.EncodeToString([]byte(names[limit-1]))
	}
	return Object{"data": data, "paging": paging}
}

// bulk answers 200 even when every row fails.
func (s *Server) bulk(k *kind, c call) Object {
	rows, failed := convert[[]Object](json.RawMessage(c.raw)), []Object{}
	for _, row := range rows {
		if status, reply := attempt(func() (int, any) { return s.store(k, c, row) }); status >= http.StatusBadRequest {
			failed = append(failed, Object{"request": row["name"], "status": status, "message": object(reply)["message"]})
		}
	}
	status := "partialSuccess"
	if len(failed) == 0 {
		status = "success"
	} else if len(failed) == len(rows) {
		status = "failure"
	}
	return Object{"status": status, "numberOfRowsProcessed": len(rows), "numberOfRowsFailed": len(failed), "failedRequest": failed}
}

func (s *Server) checkName(name string) {
	expect(name != "" && !strings.Contains(name, "::") && !strings.Contains(name, "\n"), "bad name %q", name)
	expect(!s.isFrom("2") || !strings.ContainsAny(name, `>"`) && !strings.ContainsFunc(name, unicode.IsControl), "bad name %q", name)
}

// place finds an entity's parent and its fully qualified name.
func (s *Server) place(k *kind, body Object) (parent *record, fqn string) {
	if k == queries && body["name"] == nil {
		body["name"] = fmt.Sprintf("%x", md5.Sum([]byte(text(body["query"]))))
	}
	name := text(body["name"])
	s.checkName(name)
	switch {
	case k == contracts:
		parent = s.withID(tables, text(object(body["entity"])["id"]))
		return parent, parent.fqn() + ".dataContract_" + name
	case k == testCases:
		parent = s.named(tables, strings.TrimSuffix(strings.TrimPrefix(text(body["entityLink"]), "<#E::table::"), ">"))
	case k.parent != nil:
		parent = s.named(k.parent, text(body[k.parentField]))
		body[k.parentField] = parent.reference()
	default:
		return nil, qualify("", name)
	}
	return parent, qualify(parent.fqn(), name)
}

func (s *Server) store(k *kind, c call, body Object) (int, any) {
	expect(body != nil, "no body")
	s.validate(k.schema, body)
	parent, fqn := s.place(k, body)
	next, stored := &record{body, k, parent}, s.state.byName[k][fqn]
	body["fullyQualifiedName"], body["deleted"] = fqn, false
	if stored != nil && c.Method == http.MethodPost {
		refuse(http.StatusConflict, "Entity already exists")
	}
	if stored == nil {
		s.check(next)
		return http.StatusCreated, s.state.add(k, parent, fqn, body).Object
	}
	for _, field := range []string{"id", "owners", "tags", "lifeCycle", "usageSummary", "pipelineStatus", "testCaseResult", "latestResult"} {
		if _, sent := body[field]; !sent && stored.Object[field] != nil {
			body[field] = stored.Object[field]
		}
	}
	if c.byBot() {
		delete(body, "extension")
		carry(stored.Object, body, "description", "extension")
	}
	if k == tables {
		carryColumns(stored, next, c.byBot())
	}
	return http.StatusOK, s.replace(stored, next)
}

func carry(from, to Object, fields ...string) {
	for _, field := range fields {
		if from[field] != nil {
			to[field] = from[field]
		}
	}
}

func (s *Server) replace(stored, next *record) Object {
	s.check(next)
	if stored.Object = next.Object; stored.kind == tables {
		s.forgetLostColumns(stored)
	}
	return stored.Object
}

func patched(document Object, c call) (next Object) {
	if c.Header.Get("Content-Type") != "application/json-patch+json" {
		refuse(http.StatusUnsupportedMediaType, "not a JSON Patch")
	}
	patch, err := jsonpatch.DecodePatch(c.raw)
	expect(err == nil, "%v", err)
	result, err := patch.Apply(convert[json.RawMessage](document))
	expect(err == nil && json.Unmarshal(result, &next) == nil, "%v", err)
	return next
}

func (s *Server) patch(r *record, c call) Object {
	next := &record{patched(r.Object, c), r.kind, r.parent}
	for field, schema := range map[string]string{
		"owners": "type/entityReferenceList.json", "lifeCycle": "type/lifeCycle.json", "entityStatus": "type/status.json",
		"metricExpression": "entity/data/metric.json#/definitions/metricExpression",
	} {
		if next.Object[field] != nil {
			s.validate(schema, next.Object[field])
		}
	}
	for _, column := range slices.Concat(items(next.Object["columns"]), items(next.Object["schema"])) {
		s.validate("entity/data/table.json#/definitions/column", column)
	}
	return s.replace(r, next)
}

// check applies the rules that are in the server's code and not in its schemas.
func (s *Server) check(r *record) {
	switch r.kind {
	case tables:
		s.checkTable(r)
	case contracts:
		s.checkContract(r)
	case testCases:
		s.named(testDefinitions, text(r.Object["testDefinition"]))
	case queries:
		for fqn, other := range s.state.byName[queries] {
			if fqn != r.fqn() && other.Object["query"] == r.Object["query"] {
				refuse(http.StatusConflict, "duplicate key value violates unique constraint unique_query_checksum")
			}
		}
	}
}
