package answer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"tributary/internal/metric"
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

// Failed returns the first engine that disagrees, or nil.
func (v *Verdict) Failed() *Finding {
	for _, finding := range v.Engines {
		if finding.Different > 0 {
			return finding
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

func (m *Metrics) checkVerdict(model *metric.Model) error {
	verdict, err := m.Verdict(model)
	if verdict == nil || verdict.Failed() == nil {
		return err
	}
	failed := verdict.Failed()
	return refuse(Nonconforming, "version %s of model %s is blocked: %s disagreed with DuckDB on %s; mend that, and run `tributary metric conform`",
		model.Version, model.Name, failed.Name, failed.Differences[0].Metric)
}
