package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tributary/internal/metric"
	"tributary/internal/monitor"
)

// Verdict is what the conformance suite found for one version of a model.
type Verdict struct {
	Model     string     `json:"model"`
	Version   string     `json:"spec_version"`
	Snapshots []Snapshot `json:"snapshots"`
	// Skipped has the reason for each metric that can't be served, and so wasn't compared.
	Skipped map[string]string `json:"skipped,omitempty"`
	Engines []*Finding        `json:"engines"` // The first is DuckDB, which the others are compared with.
}

// Finding is how one engine did.
type Finding struct {
	Name    string    `json:"name"`
	Engine  string    `json:"engine"`
	Release string    `json:"release,omitempty"`
	At      time.Time `json:"at"`
	Queries int       `json:"queries"`
	Figures int       `json:"figures"` // Those that were compared.
	// Differences has the first few for each metric, and Different counts them all.
	Differences []Difference `json:"differences,omitempty"`
	Different   int          `json:"different"`
	Problems    []string     `json:"problems,omitempty"` // What kept it from being compared in full.
}

// Difference is one figure on which an engine and DuckDB disagree.
type Difference struct {
	Metric   string `json:"metric"`
	Row      string `json:"row"`
	Expected string `json:"expected"`
	Got      string `json:"got"`
}

// Refusal returns why the version isn't served, or nil if no engine disagrees.
func (v *Verdict) Refusal() error {
	for _, f := range v.Engines {
		if len(f.Differences) > 0 {
			return refuse(Nonconforming, "version %s of model %s is blocked, as %s disagrees with DuckDB on %s; it is served again once `tributary metric conform` passes",
				v.Version, v.Model, f.Name, f.Differences[0].Metric)
		}
	}
	return nil
}

// verdictFile is beside the lakes, in a folder whose name no region can have.
func (m *Metrics) verdictFile(model *metric.Model) string {
	return filepath.Join(m.workspace.LakeDir("metric.verdicts"), model.Version+".json")
}

// Verdict returns the stored verdict on a model's version, or nil if the suite hasn't run on it.
func (m *Metrics) Verdict(model *metric.Model) (verdict *Verdict, err error) {
	content, err := os.ReadFile(m.verdictFile(model))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil {
		err = json.Unmarshal(content, &verdict)
	}
	if err != nil {
		return nil, fmt.Errorf("read the verdict in %s: %w", m.verdictFile(model), err)
	}
	return verdict, nil
}

// CheckVerdict refuses a model whose version failed the conformance suite.
func (m *Metrics) CheckVerdict(model *metric.Model) error {
	verdict, err := m.Verdict(model)
	if verdict == nil {
		return err
	}
	return verdict.Refusal()
}

// store keeps an engine's earlier differences until it has been compared in full again, or is no longer configured.
func (m *Metrics) store(model *metric.Model, verdict *Verdict, isRegional bool) error {
	if former, _ := m.Verdict(model); former != nil { // One that can't be read is replaced.
		for _, old := range former.Engines {
			i := slices.IndexFunc(verdict.Engines, func(f *Finding) bool { return f.Name == old.Name })
			wasSkipped := isRegional && slices.ContainsFunc(old.Differences, func(d Difference) bool { return verdict.Skipped[d.Metric] != "" })
			switch {
			case old.Different == 0 || !slices.ContainsFunc(m.remotes, func(r *remote) bool { return r.Name == old.Name }):
			case i < 0:
				verdict.Engines = append(verdict.Engines, old)
			case verdict.Engines[i].Different == 0 && (wasSkipped || verdict.Engines[i].Problems != nil || verdict.Engines[0].Problems != nil):
				verdict.Engines[i].Different, verdict.Engines[i].Differences = old.Different, old.Differences
			}
		}
	}
	return monitor.Replace(m.verdictFile(model), func(out io.Writer) error { return json.NewEncoder(out).Encode(verdict) })
}
