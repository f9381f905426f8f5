package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/policy"
)

// PolicyData reads the workspace's contracts for the policy, and notes those that give it less than they might.
// A contract that can't be applied is an error, since another one or `ungoverned` could then open its table.
func PolicyData(workspace *config.Config) (data *policy.Data, notes []string, err error) {
	files, err := contractsOnDisk(workspace)
	if err != nil {
		return nil, nil, err
	}
	if len(files) == 0 {
		return nil, nil, &config.Error{Cause: "the policy is made from contracts, and `contracts` names none"}
	}
	today := time.Now().UTC().Truncate(24 * time.Hour)
	covers, claims := catalogCovers(workspace, files, today), claimsOf(workspace, files, today)
	for i, cover := range covers {
		fault := &config.Error{File: cover.File, Line: cover.Line, Cause: cover.Problem}
		for _, other := range claims[cover.Table] {
			if !arePeers(cover.Contract, other.Contract) {
				continue
			}
			if term := disputed(cover.Terms, other.Terms); term != "" {
				fault.Cause = fmt.Sprintf("%s:%d gives %s another %s: a change is a new version of one contract", other.File, other.Line, cover.Table, term)
			}
			personal := slices.Concat(covers[i].Terms.Personal, other.Terms.Personal)
			covers[i].Terms.Personal = slices.Compact(slices.Sorted(slices.Values(personal)))
		}
		_, isDated := cover.Terms.PreviousWriterUntil.Deadline()
		switch {
		case fault.Cause != "":
			return nil, nil, fault
		case cover.Table == "":
			fault.Cause = "no source or catalog fits its servers, so it opens no table"
		case cover.Terms.Writer.Value == "":
			fault.Cause = "no writerPrincipal, so nobody may write " + cover.Table
		case cover.Terms.PreviousWriter.Value != "" && !isDated:
			fault.Cause = "previousWriterUntil gives no date, so the previous writer may not write " + cover.Table
		default:
			continue
		}
		notes = append(notes, fault.Error())
	}
	return policy.NewData(workspace, covers), notes, nil
}

// arePeers is false where one is plainly a version of the other, or not in use.
func arePeers(a, b contract.Contract) bool {
	isIdle := func(c contract.Contract) bool {
		return slices.Contains([]string{"proposed", "draft", "deprecated", "retired"}, c.Status)
	}
	return isIdle(a) == isIdle(b) && (a.ID != b.ID || a.Version == b.Version)
}

// disputed names a term that both set, and not alike.
func disputed(a, b contract.Table) string {
	differ := func(x, y string) bool { return x != "" && y != "" && x != y }
	switch {
	case differ(a.Writer.Value, b.Writer.Value):
		return "writer"
	case differ(strings.ToLower(a.DataClass.Value), strings.ToLower(b.DataClass.Value)):
		return "dataClass"
	case differ(strings.ToLower(a.Region.Value), strings.ToLower(b.Region.Value)):
		return "region"
	default:
		return ""
	}
}

// claimsOf lists, by table, what each file would say of it alone.
func claimsOf(workspace *config.Config, files map[string]string, day time.Time) map[string][]contract.Cover {
	claims := map[string][]contract.Cover{}
	for _, file := range sortedKeys(files) {
		for _, cover := range catalogCovers(workspace, map[string]string{file: files[file]}, day) {
			if cover.Table != "" {
				claims[cover.Table] = append(claims[cover.Table], cover)
			}
		}
	}
	return claims
}
