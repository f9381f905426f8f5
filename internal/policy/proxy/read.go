package proxy

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tributary/internal/policy"
)

const maxPages = 10_000

// harmless are the properties that say where storage is, and open nothing.
var harmless = []string{"client.region", "s3.region", "s3.endpoint", "s3.path-style-access", "gcs.project-id", "gcs.service.host", "py-io-impl", "io-impl"}

func keepHarmless(properties map[string]string) map[string]string {
	kept := map[string]string{}
	for _, key := range harmless {
		if value, ok := properties[key]; ok {
			kept[key] = value
		}
	}
	return kept
}

// config also leaves out the catalog's `uri`, which would lead clients around the proxy.
func (c *call) config(endpoints []string) (*answer, error) {
	reply, properties, err := c.settings()
	if err == nil && reply.status == http.StatusOK {
		reply.body = object{"defaults": keepHarmless(properties["defaults"]), "overrides": keepHarmless(properties["overrides"]), "endpoints": endpoints}
	}
	return reply, err
}

// What a caller may not see doesn't exist. Spark also needs a 404 for t.files, to then load t.
func absent(kind string, n name) error {
	return refusal{http.StatusNotFound, "NoSuch" + kind + "Exception", kind + " does not exist or is not open to you: " + n.String()}
}

func (c *call) listNamespaces() (*answer, error) {
	q := question{method: http.MethodGet, path: "namespaces", query: url.Values{}}
	if text := c.URL.Query().Get("parent"); text != "" {
		parent := name(strings.Split(text, separator))
		if !c.mayWithin(policy.Read, parent) {
			return nil, absent("Namespace", parent)
		}
		q.query.Set("parent", text)
	}
	return list(c, q, "namespaces", func(namespace name) bool { return c.mayWithin(policy.Read, namespace) })
}

type identifier struct {
	Namespace name   `json:"namespace"`
	Name      string `json:"name"`
}

func (c *call) listTables() (*answer, error) {
	if !c.mayWithin(policy.Read, c.namespace) {
		return nil, absent("Namespace", c.namespace)
	}
	q := question{method: http.MethodGet, path: c.namespace.namespacePath() + "/tables", query: url.Values{}}
	return list(c, q, "identifiers", func(id identifier) bool { return c.may(policy.Read, slices.Concat(id.Namespace, name{id.Name})) })
}

// list answers with one page, since a catalog's page token may be the name of a hidden table.
func list[T any](c *call, q question, key string, isVisible func(T) bool) (*answer, error) {
	visible := []T{}
	for range maxPages {
		reply, err := c.ask(q)
		if err != nil || reply.status != http.StatusOK {
			return reply, err
		}
		var (
			page []T
			next string
		)
		if err := errors.Join(reply.read(key, &page), reply.read("next-page-token", &next)); err != nil {
			return nil, err
		}
		visible = append(visible, slices.DeleteFunc(page, func(item T) bool { return !isVisible(item) })...)
		if next == "" {
			return &answer{status: http.StatusOK, body: object{key: visible}}, nil
		}
		q.query.Set("pageToken", next)
	}
	return nil, errors.New("the catalog's listing doesn't end")
}

func (c *call) loadNamespace() (*answer, error) {
	if !c.mayWithin(policy.Read, c.namespace) {
		return nil, absent("Namespace", c.namespace)
	}
	return c.ask(question{method: c.Method, path: c.namespace.namespacePath()})
}

func (c *call) loadTable() (*answer, error) {
	if !c.may(policy.Read, c.table) {
		return nil, absent("Table", c.table)
	}
	return c.askOfTable(c.table, question{method: c.Method, path: c.table.tablePath(), query: c.queryOf("snapshots"), header: c.headerOf("If-None-Match")})
}

func (c *call) loadCredentials() (*answer, error) {
	if err := c.require(policy.Maintain, c.table); err != nil {
		return nil, err
	}
	return c.askOfTable(c.table, question{method: c.Method, path: c.table.tablePath() + "/credentials", header: c.headerOf()})
}

// reportMetrics drops the report. Its content is the caller's word, and would reach the catalog as the proxy's.
func (c *call) reportMetrics() (*answer, error) {
	return &answer{status: http.StatusNoContent}, c.require(policy.Read, c.table)
}

// askOfTable lets storage credentials through only to those who may write the table's
// files. Nothing in a credential tells whether it can write, so a reader gets none.
func (c *call) askOfTable(table name, q question) (*answer, error) {
	writesFiles := c.may(policy.Maintain, table)
	if delegation := c.Header.Get(delegationHeader); writesFiles && delegation != "" {
		q.header.Set(delegationHeader, delegation)
	}
	reply, err := c.ask(q)
	if err != nil || reply.body == nil {
		return reply, err
	}
	var properties map[string]string
	if err := reply.read("config", &properties); err != nil {
		return nil, err
	}
	maps.DeleteFunc(reply.body, func(key string, _ any) bool {
		return !slices.Contains([]string{"metadata", "metadata-location", "error"}, key) && (key != "storage-credentials" || !writesFiles)
	})
	// Beside storage's properties there may be a token for the catalog itself.
	maps.DeleteFunc(properties, func(key, _ string) bool {
		family, _, _ := strings.Cut(key, ".")
		return !slices.Contains(harmless, key) && (!writesFiles || !slices.Contains([]string{"s3", "gcs", "adls"}, family))
	})
	if properties != nil {
		reply.body["config"] = properties
	}
	return reply, nil
}

const delegationHeader = "X-Iceberg-Access-Delegation"

func (c *call) headerOf(keys ...string) http.Header {
	header := http.Header{}
	for _, key := range keys {
		if value := c.Header.Get(key); value != "" {
			header.Set(key, value)
		}
	}
	return header
}

func (c *call) queryOf(key string) url.Values {
	if value := c.URL.Query().Get(key); value != "" {
		return url.Values{key: {value}}
	}
	return nil
}
