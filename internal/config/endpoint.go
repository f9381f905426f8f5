package config

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// REST is a type of catalog that is reached over a network. Postgres is the other.
const REST = "rest"

// Endpoint is an Iceberg catalog on a server, and the storage behind it.
type Endpoint struct {
	Type        string // REST or Postgres.
	URI         Secret // A connection string may hold a password.
	CatalogName string // In PostgreSQL's tables.

	Warehouse, Prefix          string
	Credential, Token          Secret // ID:SECRET for OAuth2, or a bearer token.
	OAuthURL, Scope            string
	SigningRegion, SigningName string // For SigV4.

	Storage map[string]Secret // Iceberg's properties, such as s3.endpoint.
}

// endpointKeys leaves `type` to the caller, which may know more of them.
func (r *reader) endpointKeys(e *Endpoint) keys {
	known := keys{
		"catalog_name":   into(&e.CatalogName, r.text),
		"warehouse":      into(&e.Warehouse, r.text),
		"prefix":         into(&e.Prefix, r.text),
		"oauth_url":      into(&e.OAuthURL, r.text),
		"scope":          into(&e.Scope, r.text),
		"signing_region": into(&e.SigningRegion, r.text),
		"signing_name":   into(&e.SigningName, r.text),
		"storage": func(node *yaml.Node) {
			e.Storage = map[string]Secret{}
			for _, property := range r.entries(node) {
				name := property.key.Value
				if family, _, _ := strings.Cut(name, "."); !slices.Contains([]string{"s3", "gcs", "adls", "client"}, family) {
					r.fail(property.key, "%q is not a storage property: they start with s3., gcs. or adls.", name)
				}
				e.Storage[name] = r.secret(property.value)
			}
		},
	}
	r.addSecret(known, "uri", &e.URI)
	r.addSecret(known, "credential", &e.Credential)
	r.addSecret(known, "token", &e.Token)
	return known
}

func (r *reader) checkEndpoint(at *yaml.Node, what string, e *Endpoint) {
	switch {
	case !e.URI.IsSet():
		r.fail(at, "%s needs a `uri`", what)
	case e.Credential.IsSet() && e.Token.IsSet():
		r.fail(at, "%s has both a `credential` and a `token`: keep one", what)
	case e.Type != REST && (e.Credential.IsSet() || e.Token.IsSet() || e.Warehouse+e.Prefix+e.OAuthURL+e.Scope+e.SigningRegion+e.SigningName != ""):
		r.fail(at, "%s is in PostgreSQL, and has keys that only a REST catalog takes", what)
	}
}

// RemoteLake is a lake that is not on the embedded catalog.
type RemoteLake struct {
	Endpoint
	Location        string // Where its tables go. If empty, a REST catalog chooses.
	NamespacePrefix string // Keeps lakes that share a catalog apart.
}

var namespacePrefix = regexp.MustCompile(`^[a-z0-9_]*$`)

// lakes is read last, when the regions are known.
func (r *reader) lakes(c *Config, entries []entry) map[string]*RemoteLake {
	lakes := map[string]*RemoteLake{}
	for _, e := range entries {
		name := r.name(e.key)
		if known := append(c.Regions(), Group); !slices.Contains(known, name) {
			r.fail(e.key, "lakes: %s", Unknown("region", name, known))
		}
		l := &RemoteLake{NamespacePrefix: strings.ReplaceAll(name, "-", "_") + "_"}
		if name == Group {
			l.NamespacePrefix = ""
		}
		known := r.endpointKeys(&l.Endpoint)
		known["type"] = func(node *yaml.Node) { l.Type = r.oneOf(node, "catalog type", []string{Postgres, REST}) }
		known["location"] = into(&l.Location, r.location)
		known["namespace_prefix"] = func(node *yaml.Node) {
			if l.NamespacePrefix = r.text(node); !namespacePrefix.MatchString(l.NamespacePrefix) {
				r.fail(node, "%q may hold only small letters, digits and _", node.Value)
			}
		}
		r.read(e.value, "lake "+name+": ", known)
		if l.Type == "" {
			r.fail(e.key, "lake %s needs a `type`: rest or postgres", name)
		} else if l.Type == Postgres && l.Location == "" {
			r.fail(e.key, "lake %s needs a `location`, such as s3://bucket/tributary", name)
		}
		r.checkEndpoint(e.key, "lake "+name, &l.Endpoint)
		lakes[name] = l
	}
	return lakes
}

func (r *reader) location(node *yaml.Node) string {
	text := strings.TrimRight(r.text(node), "/")
	address, err := url.Parse(text)
	if err != nil || address.RawQuery != "" || !slices.Contains([]string{"s3", "gs", "abfs", "abfss", "wasb", "wasbs", "file"}, address.Scheme) {
		r.fail(node, "`location` must start with s3://, gs://, abfss:// or file://, and have no query")
	}
	return text
}
