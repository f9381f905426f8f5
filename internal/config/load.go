package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Containers often have no zone files.

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"
)

const (
	defaultMemory = 1 << 30
	leastMemory   = 256 << 20
	// A quarterly load must not age out between two of its runs.
	defaultLineageDays = 100
)

// Load reads and checks a configuration file. Its faults are of type *Error.
func Load(file string) (*Config, error) {
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{File: file, Cause: "no such file; run `tributary init` or `tributary demo`, or pass --config"}
	}
	if err != nil {
		return nil, &Error{Cause: err.Error()}
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		line, cause := SyntaxFault(string(content), err)
		return nil, &Error{File: file, Line: line, Cause: cause}
	}
	// Decoding to plain values finds repeated keys and circular anchors.
	if err := yaml.Unmarshal(content, new(any)); err != nil {
		cause, _, _ := strings.Cut(strings.ReplaceAll(err.Error(), "unmarshal errors:\n  ", ""), "\n")
		return nil, &Error{File: file, Cause: strings.TrimPrefix(cause, "yaml: ")}
	}
	if len(document.Content) == 0 {
		return nil, &Error{File: file, Cause: "the file is empty"}
	}
	dir, err := filepath.Abs(filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	r := &reader{file: file}
	config := r.config(document.Content[0])
	if r.err != nil {
		return nil, r.err
	}
	config.Dir = dir
	config.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", strings.NewReplacer(r.secrets...).Replace(string(content)), r.expanded)))
	return config, nil
}

func (r *reader) config(root *yaml.Node) *Config {
	c := &Config{Exchange: "average", Lake: "lake", Reports: "reports", Memory: defaultMemory, LineageDays: defaultLineageDays, Journal: defaultJournal, Serve: defaultServe}
	var sources, catalogs, lakes []entry
	var metrics *yaml.Node
	r.read(root, "", keys{
		"currency":     into(&c.Currency, r.currency),
		"rates":        into(&c.Rates, r.patterns),
		"exchange":     func(node *yaml.Node) { c.Exchange = r.oneOf(node, "exchange", []string{"average", "closing"}) },
		"fixed_rates":  into(&c.FixedRates, r.fixedRates),
		"contracts":    into(&c.Contracts, r.patterns),
		"lake":         into(&c.Lake, r.text),
		"lakes":        into(&lakes, r.entries),
		"bronze_days":  into(&c.BronzeDays, r.retention),
		"reports":      into(&c.Reports, r.text),
		"memory":       into(&c.Memory, r.memory),
		"journal":      func(node *yaml.Node) { r.journal(node, &c.Journal) },
		"openmetadata": into(&c.OpenMetadata, r.openMetadata),
		"webhook":      into(&c.Webhook, r.webhook),
		"policy":       into(&c.Policy, r.policy),
		"serve":        into(&c.Serve, r.serve),
		"metrics":      func(node *yaml.Node) { metrics = node },
		"lineage_days": into(&c.LineageDays, r.days),
		"namespaces":   into(&c.Namespaces, r.mounts),
		"sources":      into(&sources, r.entries),
		"catalogs":     into(&catalogs, r.entries),
		"brands": func(node *yaml.Node) {
			for _, e := range r.entries(node) {
				r.addBrand(c, e)
			}
		},
	})
	if c.Currency == "" {
		r.fail(root, "`currency` is missing: name the reporting currency, such as EUR")
	}
	if len(sources)+len(catalogs) == 0 {
		r.fail(root, "`sources` is empty: add at least one")
	}
	taken := map[string]bool{}
	for _, e := range append(sources, catalogs...) {
		if taken[r.name(e.key)] {
			r.fail(e.key, "%q names two sources or catalogs", e.key.Value)
		}
		taken[r.name(e.key)] = true
	}
	for _, e := range sources {
		c.Sources = append(c.Sources, r.source(c, e))
	}
	for _, e := range catalogs {
		c.Catalogs = append(c.Catalogs, r.catalog(e))
	}
	c.Lakes = r.lakes(c, lakes)
	c.Metrics = r.metrics(c, metrics)
	r.checkSQLRegions(c)
	return c
}

func (r *reader) addBrand(c *Config, e entry) {
	brand := Brand{Name: r.text(e.key)}
	known := r.bookKeys(&brand.Books)
	known["labels"] = func(node *yaml.Node) { brand.Labels = r.timeline(node, r.text) }
	known["principals"] = func(node *yaml.Node) { brand.Principals = r.timeline(node, r.text) }
	r.read(e.value, "brand "+brand.Name+": ", known)
	for _, word := range brand.Words() {
		if other, ok := c.clash(word); ok {
			r.fail(e.key, "%q names both %s and %s", word.Name, other, brand.Name)
		}
		if word.Name == "" || strings.EqualFold(word.Name, Unallocated) {
			r.fail(e.key, "%q can't name a brand", word.Name)
		}
	}
	c.Brands = append(c.Brands, brand)
}

var (
	plainName    = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]*$`)
	currencyCode = regexp.MustCompile(`^[A-Z]{3}$`)
)

// name reads a word that becomes a folder or the first part of table names.
func (r *reader) name(node *yaml.Node) string {
	name := strings.ToLower(r.text(node))
	if !plainName.MatchString(name) {
		r.fail(node, "%q may hold only letters, digits, _ and -", node.Value)
	}
	return name
}

func (r *reader) region(node *yaml.Node) string {
	name := r.name(node)
	if name == Group {
		r.fail(node, "%q is the name of the group's own lake; call the region something else", Group)
	}
	return name
}

func (r *reader) currency(node *yaml.Node) string {
	code := strings.ToUpper(r.text(node))
	if !currencyCode.MatchString(code) {
		r.fail(node, "%q is not a currency code such as EUR", node.Value)
	}
	return code
}

func (r *reader) patterns(node *yaml.Node) []string {
	patterns := r.texts(node)
	for _, pattern := range patterns {
		if pattern == "" || !doublestar.ValidatePathPattern(pattern) {
			r.fail(node, "%q is not a path or a valid pattern", pattern)
		}
	}
	return patterns
}

func (r *reader) memory(node *yaml.Node) int64 {
	size, err := humanize.ParseBytes(r.text(node))
	if err != nil || size < leastMemory || size > 1<<50 {
		r.fail(node, "memory must be a size such as 2GiB, and at least %s", humanize.IBytes(leastMemory))
	}
	return int64(size)
}

func (r *reader) days(node *yaml.Node) int {
	days, err := strconv.ParseUint(r.text(node), 10, 16)
	if err != nil || days == 0 {
		r.fail(node, "%q is not a number of days from 1 to 65535", node.Value)
	}
	return int(days)
}

// retention takes zero too.
func (r *reader) retention(node *yaml.Node) *int {
	if r.text(node) == "0" {
		return new(0)
	}
	return new(r.days(node))
}

func (r *reader) timezone(node *yaml.Node) string {
	name := r.text(node)
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		r.fail(node, "%q is not a time zone such as Europe/Istanbul", node.Value)
	}
	return name
}
