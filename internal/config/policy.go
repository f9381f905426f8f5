package config

import (
	"net"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v3"
)

// AnyRegion is the key of principals that serve every region.
const AnyRegion = "*"

// Policy names the principals that no contract does. Names may hold *.
type Policy struct {
	Group, Admins      []string
	Verifiers, Engines map[string][]string // By region.
	Ungoverned         map[string][]string // By leading part of table names: who may use tables there that have no contract.
	Tokens             *Tokens             // Nil when no issuer is named.
}

// Tokens says whose signed tokens identify callers.
type Tokens struct {
	Issuer, Audience  string
	KeysURL, KeysFile string // Of a JSON Web Key Set. One is set.
	Claim             string // The one that holds the principal.
}

func (r *reader) policy(node *yaml.Node) (p Policy) {
	r.read(node, "policy: ", keys{
		"group":     into(&p.Group, r.texts),
		"admins":    into(&p.Admins, r.texts),
		"verifiers": into(&p.Verifiers, r.byRegion),
		"engines":   into(&p.Engines, r.byRegion),
		"tokens":    into(&p.Tokens, r.tokens),
		"ungoverned": func(node *yaml.Node) {
			p.Ungoverned = map[string][]string{}
			for _, e := range r.entries(node) {
				p.Ungoverned[strings.ToLower(r.text(e.key))] = r.texts(e.value)
			}
		},
	})
	return p
}

func (r *reader) byRegion(node *yaml.Node) map[string][]string {
	if node.Kind != yaml.MappingNode {
		return map[string][]string{AnyRegion: r.texts(node)}
	}
	principals := map[string][]string{}
	for _, e := range r.entries(node) {
		principals[r.region(e.key)] = r.texts(e.value)
	}
	return principals
}

func (r *reader) tokens(node *yaml.Node) *Tokens {
	t := &Tokens{Claim: "sub"}
	r.read(node, "policy: tokens: ", keys{
		"issuer":    into(&t.Issuer, r.text),
		"audience":  into(&t.Audience, r.text),
		"jwks_url":  into(&t.KeysURL, r.keysURL),
		"jwks_file": into(&t.KeysFile, r.text),
		"claim":     into(&t.Claim, r.text),
	})
	if t.Issuer == "" || t.Audience == "" || (t.KeysURL == "") == (t.KeysFile == "") {
		r.fail(node, "policy: tokens needs an `issuer`, an `audience`, and either a `jwks_url` or a `jwks_file`")
	}
	return t
}

// keysURL insists on TLS, since whoever can replace the keys can be anyone.
func (r *reader) keysURL(node *yaml.Node) string {
	text := r.text(node)
	address, err := url.Parse(text)
	isLocal := err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
	if err != nil || address.Host == "" || address.Scheme != "https" && (address.Scheme != "http" || !isLocal) {
		r.fail(node, "`jwks_url` must start with https://, unless it is on loopback")
	}
	return text
}
