package serve

import (
	"context"
	"slices"

	"tributary/internal/metric"
)

// Listing is what one caller may ask for.
type Listing struct {
	Models []listedModel `json:"models"`
}

type listedModel struct {
	Name        string            `json:"name"`
	Description string            `json:"description,omitempty"`
	SpecVersion string            `json:"spec_version"`
	Unavailable string            `json:"unavailable,omitempty"`
	Metrics     []listedMetric    `json:"metrics"`
	Dimensions  []listedDimension `json:"dimensions"`
}

type listedMetric struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Expression  string   `json:"expression"`
	Currency    string   `json:"currency,omitempty"`
	NeedsTime   bool     `json:"needs_time_grain,omitempty"`
	Unavailable string   `json:"unavailable,omitempty"`
	Dimensions  []string `json:"dimensions"`
}

type listedDimension struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Type        string `json:"type,omitempty"`
	IsTime      bool   `json:"is_time,omitempty"`
}

// List leaves out what the principal may not use.
func (s *Service) List(ctx context.Context, principal string) (*Listing, error) {
	ctx, done, err := s.admit(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	models, err := s.metrics.TypedModels(ctx)
	if err != nil {
		return nil, err
	}
	listing, rights := &Listing{Models: []listedModel{}}, s.rightsOf(principal)
	for _, model := range models {
		listed, err := s.listModel(ctx, rights, model)
		if err != nil {
			return nil, err
		}
		if listed.Metrics != nil {
			listing.Models = append(listing.Models, listed)
		}
	}
	return listing, nil
}

func (s *Service) listModel(ctx context.Context, rights *rights, model *metric.Model) (listedModel, error) {
	listed := listedModel{
		Name: model.Name, Description: model.Description, SpecVersion: model.Version,
		Unavailable: s.reason(s.metrics.CheckVerdict(model)), Dimensions: []listedDimension{},
	}
	isOpen := map[string]bool{}
	for _, d := range model.Dimensions {
		var tables []string
		for _, source := range d.Sources {
			tables = append(tables, source.Table)
		}
		isSeen, err := rights.sees(ctx, tables)
		if err != nil {
			return listed, err
		}
		if isSeen && d.Refused == nil && !s.metrics.IsPersonal(d.Sources) {
			isOpen[d.Name], listed.Dimensions = true, append(listed.Dimensions, listedDimension{d.Name, d.Description, string(d.Type), d.IsTime})
		}
	}
	for _, m := range model.Metrics {
		isSeen, err := rights.seesMetric(ctx, model, m)
		if err != nil {
			return listed, err
		}
		if isSeen {
			dimensions := slices.DeleteFunc(append([]string{}, m.Dimensions...), func(name string) bool { return !isOpen[name] })
			listed.Metrics = append(listed.Metrics, listedMetric{m.Name, m.Description, m.Expression, m.Currency, m.NeedsTime, s.reason(m.Refused), dimensions})
		}
	}
	return listed, nil
}

func (s *Service) reason(err error) string {
	if err == nil {
		return ""
	}
	return s.explain(err).Reason
}
