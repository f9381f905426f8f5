package config

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// Dated is a name that may apply only for a time.
type Dated struct {
	Name        string
	From, Until string `json:",omitempty"` // YYYY-MM-DD, both included; empty for no bound.
}

// Timeline is names with their dates.
type Timeline []Dated

func (d Dated) overlaps(other Dated) bool {
	return d.From <= cmp.Or(other.Until, "9") && other.From <= cmp.Or(d.Until, "9")
}

// On returns the names in force on a day.
func (t Timeline) On(day time.Time) (names []string) {
	date := day.Format(time.DateOnly)
	for _, d := range t {
		if d.overlaps(Dated{From: date, Until: date}) {
			names = append(names, d.Name)
		}
	}
	return names
}

// Changes returns the days on which a name starts or stops applying.
func (t Timeline) Changes() (days []time.Time) {
	for _, d := range t {
		if from, err := time.Parse(time.DateOnly, d.From); err == nil {
			days = append(days, from)
		}
		if until, err := time.Parse(time.DateOnly, d.Until); err == nil {
			days = append(days, until.AddDate(0, 0, 1))
		}
	}
	return days
}

// Words returns the brand's name and labels.
func (b Brand) Words() Timeline { return append(Timeline{{Name: b.Name}}, b.Labels...) }

// BrandFor returns the brand that a word names on a day, ignoring case. For a
// day on which it names none, it is the brand that had the word last.
func (c *Config) BrandFor(word string, day time.Time) (name string, ok bool) {
	latest := ""
	for _, brand := range c.Brands {
		for _, label := range brand.Words() {
			if !strings.EqualFold(label.Name, strings.TrimSpace(word)) {
				continue
			}
			if (Timeline{label}).On(day) != nil {
				return brand.Name, true
			}
			if label.From >= latest {
				name, latest, ok = brand.Name, label.From, true
			}
		}
	}
	return name, ok
}

// BrandOn returns the source's own brand on a day, or "".
func (s Source) BrandOn(day time.Time) string { return append(s.Brand.On(day), "")[0] }

// timeline reads names, each plain or as {name: …, from: …, until: …}.
func (r *reader) timeline(node *yaml.Node, name func(*yaml.Node) string) (t Timeline) {
	for _, item := range items(node) {
		var d Dated
		if item = resolve(item); item.Kind != yaml.MappingNode {
			d.Name = name(item)
		} else {
			r.read(item, "", keys{"name": into(&d.Name, name), "from": into(&d.From, r.date), "until": into(&d.Until, r.date)})
		}
		if d.Name == "" || !d.overlaps(d) {
			r.fail(item, "expected a `name`, and a `from` that is not after `until`")
		}
		t = append(t, d)
	}
	return t
}

func (r *reader) date(node *yaml.Node) string {
	text := r.text(node)
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		r.fail(node, "%q is not a date such as 2026-03-31", node.Value)
	}
	return text
}

// clash returns a brand that has the same word at the same time, if any.
func (c *Config) clash(word Dated) (string, bool) {
	for _, brand := range c.Brands {
		if slices.ContainsFunc(brand.Words(), func(d Dated) bool { return strings.EqualFold(d.Name, word.Name) && d.overlaps(word) }) {
			return brand.Name, true
		}
	}
	return "", false
}
