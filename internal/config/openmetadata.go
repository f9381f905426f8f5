package config

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// OpenMetadata is the server that lineage is pushed to. Zero values leave the connector's defaults.
type OpenMetadata struct {
	URL             string
	Name            string
	Services        map[string]string // What replaces the start of a table's name.
	WritesPerSecond int
	Concurrency     int
	UsageDays       int
	SQLRegions      []string // Those that opted to send masked SQL.

	token          Secret
	sqlRegionNodes []*yaml.Node
}

const defaultUsageDays = 90

func (r *reader) openMetadata(node *yaml.Node) *OpenMetadata {
	if node.Tag == "!!null" {
		return nil
	}
	o := &OpenMetadata{UsageDays: defaultUsageDays, Services: map[string]string{}}
	known := keys{
		"url":               into(&o.URL, r.serverURL),
		"name":              into(&o.Name, r.name),
		"writes_per_second": into(&o.WritesPerSecond, r.positive),
		"concurrency":       into(&o.Concurrency, r.positive),
		"usage_days":        into(&o.UsageDays, r.days),
		"services": func(node *yaml.Node) {
			for _, e := range r.entries(node) {
				service := r.text(e.value)
				if o.Services[strings.ToLower(r.text(e.key))] = service; slices.Contains(strings.Split(service, "."), "") {
					r.fail(e.value, "%q is not a service, or a service and a database such as glue.main", service)
				}
			}
		},
		"sql_regions": func(node *yaml.Node) {
			o.sqlRegionNodes = items(node)
			for _, item := range o.sqlRegionNodes {
				o.SQLRegions = append(o.SQLRegions, r.region(item))
			}
		},
	}
	r.addSecret(known, "token", &o.token)
	r.read(node, "openmetadata: ", known)
	if o.URL == "" || !o.token.IsSet() {
		r.fail(node, "openmetadata needs a `url`, and either a `token` or a `token_file`")
	}
	return o
}

// serverURL doesn't repeat what it refuses, which may hold a password.
func (r *reader) serverURL(node *yaml.Node) string {
	text := r.text(node)
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil || strings.ContainsAny(text, "?#") {
		r.fail(node, "openmetadata: `url` must look like https://openmetadata.example.com:8585, with no user or query")
	}
	return text
}

func (r *reader) positive(node *yaml.Node) int {
	number, err := strconv.ParseUint(r.text(node), 10, 16)
	if err != nil || number == 0 {
		r.fail(node, "%q is not a number from 1 to 65535", node.Value)
	}
	return int(number)
}

// Token looks the token up. Only a push needs it. Its faults are of type *Error.
func (o *OpenMetadata) Token() (string, error) {
	text, err := o.token.Reveal()
	if err != nil {
		return "", err
	}
	token := strings.TrimPrefix(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")), "Bearer ")
	if token == "" || strings.ContainsFunc(token, func(letter rune) bool { return letter <= ' ' || letter > '~' }) {
		return "", &Error{Cause: "openmetadata: the token is empty, or has spaces or letters that no token has"}
	}
	return token, nil
}

// checkSQLRegions runs once the sources are read.
func (r *reader) checkSQLRegions(c *Config) {
	if c.OpenMetadata == nil {
		return
	}
	for _, node := range c.OpenMetadata.sqlRegionNodes {
		if region := r.region(node); !slices.Contains(c.Regions(), region) {
			r.fail(node, "openmetadata: sql_regions: %s", Unknown("region", region, c.Regions()))
		}
	}
}

// SharesSQL reports whether a region opted to send masked SQL.
func (o *OpenMetadata) SharesSQL(region string) bool {
	return o != nil && slices.Contains(o.SQLRegions, region)
}

// RegionSettings returns what a region's aggregates depend on.
func (o *OpenMetadata) RegionSettings(region string) any { return o.SharesSQL(region) }
