package serve

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/metric"
	"tributary/internal/metric/answer"
	"tributary/internal/policy"
)

// longestName bounds the search for a name like an unknown one.
const longestName = 256

// rights are one caller's, for one request.
type rights struct {
	principal string
	metrics   *answer.Metrics
	policy    *policy.Policy    // Nil for Local, whom only package answer's own refusals bind.
	reasons   map[string]string // What has been decided, by action, table and columns.
}

func (s *Service) rightsOf(principal string) *rights {
	r := &rights{principal: principal, metrics: s.metrics, reasons: map[string]string{}}
	if principal != Local {
		r.policy = s.policy()
	}
	return r
}

// against returns why the caller may not use a stored table so, or "".
func (r *rights) against(ctx context.Context, action policy.Action, table string, columns ...string) (string, error) {
	key := strings.Join(append([]string{string(action), table}, columns...), "\x00")
	if reason, isDecided := r.reasons[key]; isDecided || r.principal == Local {
		return reason, nil
	}
	var (
		decision = policy.Decision{Reason: "Tributary's own tables are for the principals in `policy.group`"}
		err      error
	)
	if answer.IsGold(table) {
		decision.Allow, err = r.policy.IsGroup(ctx, r.principal)
	} else {
		decision, err = r.policy.Decide(ctx, policy.Request{Principal: r.principal, Action: action, Table: table, Columns: columns})
	}
	if err != nil {
		return "", err
	}
	if r.reasons[key] = ""; !decision.Allow {
		r.reasons[key] = table + ": " + decision.Reason
	}
	return r.reasons[key], nil
}

// seesMetric takes one that can't be compiled to read any of its model's tables.
func (r *rights) seesMetric(ctx context.Context, model *metric.Model, defined *metric.Metric) (bool, error) {
	if defined.Refused == nil {
		return r.sees(ctx, defined.Tables)
	}
	var names []string
	for _, dataset := range model.Datasets {
		names = append(names, dataset.Tables...)
	}
	return r.sees(ctx, names)
}

// sees reports whether the caller may have totals of some tables that a model names.
func (r *rights) sees(ctx context.Context, names []string) (bool, error) {
	for _, name := range names {
		for _, table := range r.metrics.Tables(name) {
			if reason, err := r.against(ctx, policy.Aggregate, table); reason != "" || err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// toName comes before a request is resolved, whose errors would tell of the metric's tables.
func (r *rights) toName(ctx context.Context, request metric.Request) error {
	for _, name := range request.Metrics {
		model, defined := r.find(name)
		if defined == nil {
			return r.unknown(ctx, name)
		}
		if isSeen, err := r.seesMetric(ctx, model, defined); err != nil {
			return err
		} else if !isSeen {
			return refuse(http.StatusForbidden, "%s may not have %s: the policy doesn't open all of its tables to this caller", r.principal, defined.Name)
		}
	}
	return nil
}

func (r *rights) find(name string) (*metric.Model, *metric.Metric) {
	for _, model := range r.metrics.Models() {
		if at := slices.IndexFunc(model.Metrics, func(m *metric.Metric) bool { return strings.EqualFold(m.Name, name) }); at >= 0 {
			return model, model.Metrics[at]
		}
	}
	return nil, nil
}

// unknown suggests only what the caller may see.
func (r *rights) unknown(ctx context.Context, name string) error {
	var names []string
	for _, model := range r.metrics.Models() {
		for _, defined := range model.Metrics {
			if isSeen, err := r.seesMetric(ctx, model, defined); err != nil {
				return err
			} else if isSeen {
				names = append(names, defined.Name)
			}
		}
	}
	return badRequest("%s", config.Unknown("metric", name[:min(len(name), longestName)], names))
}

// toRun judges all that a request reads, with the tables that it only joins.
func (r *rights) toRun(ctx context.Context, resolved *answer.Resolved) error {
	var itemized []string
	for _, name := range resolved.Spec.Itemized(resolved.Plan) {
		itemized = append(itemized, r.metrics.Tables(name)...)
	}
	for _, read := range resolved.Reads {
		action, asked := policy.Aggregate, "these totals"
		if slices.Contains(itemized, read.Table) {
			action, asked = policy.Read, "figures by a whole key, which are rows,"
		}
		if reason, err := r.against(ctx, action, read.Table, slices.Concat(read.Revealed, read.Measured)...); err != nil {
			return err
		} else if reason != "" {
			return refuse(http.StatusForbidden, "%s may not have %s of %s", r.principal, asked, reason)
		}
	}
	return nil
}
