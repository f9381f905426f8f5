package proxy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tributary/internal/policy"
)

const verifiedTag = "verified"

// The kinds of update whose action doesn't depend on their content.
var (
	writes = []string{
		"assign-uuid", "upgrade-format-version", "add-schema", "set-current-schema", "remove-schemas", "add-spec", "set-default-spec",
		"remove-partition-specs", "add-sort-order", "set-default-sort-order", "set-location", "set-properties", "remove-properties",
		"add-encryption-key", "remove-encryption-key",
	}
	upkeep = []string{"remove-snapshots", "set-statistics", "remove-statistics", "set-partition-statistics", "remove-partition-statistics"}
)

func (c *call) commitTable() (*answer, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	// Some catalogs believe the body over the path.
	if id := body["identifier"]; id != nil {
		if table, err := tableOf(id); err != nil || !slices.Equal(table, c.table) {
			return nil, forbidden("the commit names another table than its path")
		}
	}
	if err := c.judge(c.table, body); err != nil {
		return nil, err
	}
	reply, err := c.askOfTable(c.table, question{method: c.Method, path: c.table.tablePath(), header: c.headerOf(), body: body})
	return c.logCommit(reply, err, c.table)
}

func (c *call) commitTransaction() (*answer, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	changes, _ := body["table-changes"].([]any)
	if len(changes) == 0 {
		return nil, forbidden("the transaction changes no table")
	}
	var tables []name
	for _, value := range changes {
		change, err := objectOf(value)
		if err != nil {
			return nil, err
		}
		table, err := tableOf(change["identifier"])
		if err == nil {
			err = c.judge(table, change)
		}
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	reply, err := c.ask(question{method: c.Method, path: "transactions/commit", body: body})
	return c.logCommit(reply, err, tables...)
}

// logCommit keeps the caller's name, which the catalog doesn't learn.
func (c *call) logCommit(reply *answer, err error, tables ...name) (*answer, error) {
	if err == nil {
		c.Log.Printf("%d commit to %q by %q", reply.status, tables, c.principal)
	}
	return reply, err
}

// judge puts one table's changes to the policy, and may add a requirement to them.
func (c *call) judge(table name, change object) error {
	actions, removed, err := actionsOf(change)
	if err != nil {
		return err
	}
	for _, action := range actions {
		if err := c.require(action, table); err != nil {
			return err
		}
	}
	if removed == nil {
		return nil
	}
	// Removing a snapshot takes its tags along.
	tagged, err := c.verifiedSnapshot(table)
	if err != nil {
		return err
	}
	if tagged != nil && slices.Contains(removed, *tagged) {
		return forbidden("snapshot %d of %s is the verified one, and can't be removed", *tagged, c.fullName(table))
	}
	requirements, _ := change["requirements"].([]any)
	change["requirements"] = append(requirements, object{"type": "assert-ref-snapshot-id", "ref": verifiedTag, "snapshot-id": tagged})
	return nil
}

// actionsOf returns what a commit needs the right to, and the snapshots that it removes.
func actionsOf(change object) (actions []policy.Action, removed []int64, err error) {
	updates, isList := change["updates"].([]any)
	if !isList && change["updates"] != nil {
		return nil, nil, forbidden("a commit's updates must be a list")
	}
	compactions := map[json.Number]bool{}
	for _, value := range updates {
		update, err := objectOf(value)
		if err != nil {
			return nil, nil, err
		}
		action, err := actionOf(update, compactions)
		if err != nil {
			return nil, nil, err
		}
		if !slices.Contains(actions, action) {
			actions = append(actions, action)
		}
		if update["action"] != "remove-snapshots" {
			continue
		}
		ids, isList := update["snapshot-ids"].([]any)
		if !isList {
			return nil, nil, forbidden("remove-snapshots needs a list of snapshot-ids")
		}
		for _, value := range ids {
			number, _ := value.(json.Number)
			id, err := number.Int64()
			if err != nil {
				return nil, nil, forbidden("a snapshot id must be a whole number")
			}
			removed = append(removed, id)
		}
	}
	if actions == nil {
		actions = append(actions, policy.Write)
	}
	return actions, removed, nil
}

// actionOf notes in compactions the snapshots of this commit that change no rows.
func actionOf(update object, compactions map[json.Number]bool) (policy.Action, error) {
	kind, _ := update["action"].(string)
	switch {
	case slices.Contains(writes, kind):
		return policy.Write, nil
	case slices.Contains(upkeep, kind):
		return policy.Maintain, nil
	case kind == "add-snapshot":
		snapshot, err := objectOf(update["snapshot"])
		id, isNumber := snapshot["snapshot-id"].(json.Number)
		if summary, _ := snapshot["summary"].(object); isNumber && summary["operation"] == "replace" {
			compactions[id] = true
			return policy.Maintain, nil
		}
		return policy.Write, err
	case kind != "set-snapshot-ref" && kind != "remove-snapshot-ref":
		return "", forbidden("the proxy doesn't know the update %.40q", kind)
	}
	ref, _ := update["ref-name"].(string)
	id, _ := update["snapshot-id"].(json.Number)
	switch {
	case ref == "":
		return "", forbidden("%s needs a ref-name", kind)
	case strings.EqualFold(strings.TrimSpace(ref), verifiedTag):
		return policy.Verify, nil
	case kind == "set-snapshot-ref" && compactions[id]:
		return policy.Maintain, nil
	default:
		return policy.Write, nil
	}
}

// verifiedSnapshot returns nil for a table without the tag.
func (c *call) verifiedSnapshot(table name) (*int64, error) {
	reply, err := c.ask(question{method: http.MethodGet, path: table.tablePath(), query: url.Values{"snapshots": {"refs"}}})
	switch {
	case err != nil:
		return nil, err
	case reply.status == http.StatusNotFound:
		return nil, absent("Table", table)
	case reply.status != http.StatusOK:
		return nil, fmt.Errorf("load %s: status %d", table, reply.status)
	}
	var metadata struct {
		Refs map[string]struct {
			Snapshot *int64 `json:"snapshot-id"`
		}
	}
	err = reply.read("metadata", &metadata)
	return metadata.Refs[verifiedTag].Snapshot, err
}
