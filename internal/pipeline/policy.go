package pipeline

import (
	"fmt"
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
	places := &contract.Places{Workspace: workspace, Sources: namingOf(workspace.Sources), Day: time.Now().UTC().Truncate(24 * time.Hour)}
	covers := places.Covers(files)
	claims := claimsOf(places, files)
	for _, cover := range covers {
		fault := &config.Error{File: cover.File, Line: cover.Line, Cause: cover.Problem}
		for _, other := range claims[cover.Table] {
			isPeer := other.Contract.Status == cover.Contract.Status && (other.Contract.ID != cover.Contract.ID || other.Contract.Version == cover.Contract.Version)
			if writer := other.Terms.Writer.Value; isPeer && writer != "" && writer != cover.Terms.Writer.Value {
				fault.Cause = fmt.Sprintf("%s:%d gives %s another writer: a change of writer is a new version of one contract", other.File, other.Line, cover.Table)
			}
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

// claimsOf lists, by table, what each file would say of it alone.
func claimsOf(places *contract.Places, files map[string]string) map[string][]contract.Cover {
	claims := map[string][]contract.Cover{}
	for _, file := range sortedKeys(files) {
		for _, cover := range places.Covers(map[string]string{file: files[file]}) {
			if cover.Table != "" {
				claims[cover.Table] = append(claims[cover.Table], cover)
			}
		}
	}
	return claims
}
