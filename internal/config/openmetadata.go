package config

import (
	"errors"
	"fmt"
	"net/url"
	"os"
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

	token     func() string // Printing or encoding the settings can't show it.
	tokenFile string
}

const defaultUsageDays = 90

func (r *reader) openMetadata(node *yaml.Node) *OpenMetadata {
	if node.Tag == "!!null" {
		return nil
	}
	o := &OpenMetadata{UsageDays: defaultUsageDays, Services: map[string]string{}}
	r.read(node, "openmetadata: ", keys{
		"url":               into(&o.URL, r.serverURL),
		"token_file":        into(&o.tokenFile, r.text),
		"name":              into(&o.Name, r.name),
		"writes_per_second": into(&o.WritesPerSecond, r.positive),
		"concurrency":       into(&o.Concurrency, r.positive),
		"usage_days":        into(&o.UsageDays, r.days),
		"token": func(node *yaml.Node) {
			token, err := bearerToken(r.text(node))
			if o.token = func() string { return token }; err != nil {
				r.fail(node, "openmetadata: %v", err)
			}
		},
		"services": func(node *yaml.Node) {
			for _, e := range r.entries(node) {
				service := r.text(e.value)
				if o.Services[strings.ToLower(r.text(e.key))] = service; slices.Contains(strings.Split(service, "."), "") {
					r.fail(e.value, "%q is not a service, or a service and a database such as glue.main", service)
				}
			}
		},
		"sql_regions": func(node *yaml.Node) {
			for _, item := range items(node) {
				o.SQLRegions = append(o.SQLRegions, r.region(item))
			}
		},
	})
	if o.URL == "" || (o.token == nil) == (o.tokenFile == "") {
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

func bearerToken(text string) (string, error) {
	token := strings.TrimPrefix(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")), "Bearer ")
	if token == "" || strings.ContainsFunc(token, func(letter rune) bool { return letter <= ' ' || letter > '~' }) {
		return "", errors.New("the token is empty, or has spaces or letters that no token has")
	}
	return token, nil
}

// Token returns the token. Its file is read only now, so a region's machine needn't have it.
func (o *OpenMetadata) Token(workspace *Config) (string, error) {
	if o.token != nil {
		return o.token(), nil
	}
	content, err := os.ReadFile(workspace.Path(o.tokenFile))
	if err != nil {
		// Not the path: it may be the token, under the wrong key.
		return "", fmt.Errorf("read `token_file`: %w", errors.Unwrap(err))
	}
	return bearerToken(string(content))
}

// Check returns an Error if the settings name a region that the workspace lacks.
func (o *OpenMetadata) Check(workspace *Config) error {
	for _, region := range o.SQLRegions {
		if !slices.Contains(workspace.Regions(), region) {
			return &Error{Cause: "openmetadata: sql_regions: " + Unknown("region", region, workspace.Regions())}
		}
	}
	return nil
}

// SharesSQL reports whether a region opted to send masked SQL.
func (o *OpenMetadata) SharesSQL(region string) bool {
	return o != nil && slices.Contains(o.SQLRegions, region)
}

// RegionSettings returns what a region's aggregates depend on.
func (o *OpenMetadata) RegionSettings(region string) any { return o.SharesSQL(region) }
