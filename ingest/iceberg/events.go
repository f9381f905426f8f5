package iceberg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"tributary/ingest/export"
	"tributary/ingest/value"
)

// event is one thing that somebody did to a table, or asked to.
type event struct {
	Origin string `json:"origin"` // polaris, lakekeeper or lakekeeper audit.
	// Action is snapshot, ref or drop, as in silver.commits; update, where the event
	// doesn't say of what; or the catalog's own word.
	Action    string `json:"action"`
	Outcome   string `json:"outcome"` // done, or for a request allowed or denied.
	Principal string `json:"principal,omitempty"`
	Role      string `json:"role,omitempty"`
	Snapshot  *int64 `json:"snapshot_id,omitempty"`
	Ref       string `json:"ref,omitempty"`

	catalog, uuid string
	table         []string
	at            time.Time
}

// eventLayout has the columns of all four formats, since one file may mix them.
var eventLayout = export.Layout{Columns: columns(
	// Lakekeeper's CloudEvents, and its audit log.
	"id", "type", "time", "tabular_type", "tabular_id", "warehouse_id", "namespace", "name", "actor", "data",
	"event_source", "timestamp", "decision", "action", "actions", "entity", "entities", "authorizations",
	// Polaris's table of events, and its Kafka messages.
	"event_type", "catalog_id", "timestamp_ms", "principal_name", "resource_identifier", "additional_properties",
	"catalog_name", "table_name", "principal",
)}

var columnIndex = map[string]int{}

func columns(names ...string) (all []export.Column) {
	for i, name := range names {
		all, columnIndex[name] = append(all, export.Column{Name: name, Kind: value.Prose}), i
	}
	return all
}

// record is a row of an event file.
type record []string

func (r record) text(column string) string       { return r[columnIndex[column]] }
func (r record) json(column string) gjson.Result { return gjson.Parse(r.text(column)) }

var errNoEvent = errors.New("no event")

// events returns errNoEvent for a row of some other kind, as most of a server's log is.
func (r record) events() (events []event, err error) {
	switch {
	case r.text("event_type") != "":
		events, err = r.polaris()
	case r.text("event_source") == "audit":
		events, err = r.audit()
	case r.text("tabular_id") != "":
		events, err = r.lakekeeper()
	default:
		return nil, errNoEvent
	}
	if err == nil && slices.ContainsFunc(events, func(e event) bool { return len(e.table) < 2 || e.table[len(e.table)-1] == "" }) {
		err = errors.New("the event names no namespace and table")
	}
	return events, err
}

func (r record) polaris() ([]event, error) {
	action, ok := map[string]string{
		"afterupdatetable": "update", "aftercreatetable": "create", "afterregistertable": "register", "afterdroptable": "drop",
	}[strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(r.text("event_type"), "_", "")), "event")]
	if !ok {
		return nil, nil
	}
	more := r.json("additional_properties")
	e := event{
		Origin: "polaris", Action: action, Outcome: "done", Principal: cmp.Or(r.text("principal_name"), r.text("principal")),
		catalog: cmp.Or(r.text("catalog_name"), r.text("catalog_id")), uuid: more.Get("table_uuid").Str,
		table: split(r.text("resource_identifier")),
	}
	if name := r.text("table_name"); name != "" {
		e.table = append(split(r.text("namespace")), name)
	}
	// The id is that of the snapshot then current, so a commit that only moves a tag repeats the writer's.
	if request := more.Get("update_table_request").Str; strings.Contains(request, "SetSnapshotRef") && !strings.Contains(request, "AddSnapshot") {
		e.Action = "move ref"
	}
	var idErr, timeErr error
	e.Snapshot, idErr = snapshotID(more.Get("table_current_snapshot_id"))
	e.at, timeErr = moment(cmp.Or(r.text("timestamp_ms"), r.text("timestamp")))
	return []event{e}, cmp.Or(idErr, timeErr)
}

func (r record) lakekeeper() (events []event, err error) {
	action, ok := map[string]string{
		"updateTable": "update", "createTable": "create", "registerTable": "register", "dropTable": "drop", "renameTable": "rename",
	}[r.text("type")]
	if !ok {
		return nil, nil
	}
	actor, data := r.json("actor"), r.json("data")
	e := event{
		Origin: "lakekeeper", Action: action, Outcome: "done", Principal: actor.Get("principal").Str, Role: roleOf(actor),
		catalog: r.text("warehouse_id"), uuid: r.text("tabular_id"), table: append(split(r.text("namespace")), r.text("name")),
	}
	if id := data.Get("identifier"); id.IsObject() {
		e.table = append(split(id.Get("namespace").Raw), id.Get("name").Str)
	}
	// It sets no time, but its ids hold one.
	if id, notID := uuid.Parse(r.text("id")); notID == nil && id.Version() == 7 && r.text("time") == "" {
		e.at = time.Unix(id.Time().UnixTime()).UTC()
	} else if e.at, err = moment(r.text("time")); err != nil {
		return nil, err
	}
	for _, update := range data.Get("updates").Array() {
		part := e
		switch update.Get("action").Str {
		case "add-snapshot":
			part.Action = "snapshot"
			part.Snapshot, err = snapshotID(update.Get("snapshot.snapshot-id"))
		case "set-snapshot-ref":
			part.Action, part.Ref = "ref", update.Get("ref-name").Str
			part.Snapshot, err = snapshotID(update.Get("snapshot-id"))
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		events = append(events, part)
	}
	if events == nil {
		events = []event{e}
	}
	return events, nil
}

// audit keeps every denial, and of what was allowed the requests to change a table.
func (r record) audit() (events []event, err error) {
	outcome, actor := r.text("decision"), r.json("actor")
	if outcome == "" {
		return nil, nil
	}
	at, err := moment(r.text("timestamp"))
	if err != nil {
		return nil, err
	}
	add := func(action, entity gjson.Result, outcome string) {
		name := action.Get("action_name").Str
		table := cmp.Or(entity.Get("table").Str, entity.Get("table-id").Str)
		changes := slices.Contains([]string{"commit", "write_data", "drop", "rename"}, name)
		// With only an id, nothing says which region the request belongs to.
		if entity.Get("entity_type").Str == "table" && entity.Get("namespace").Exists() && (changes || outcome == "denied") {
			events = append(events, event{
				Origin: "lakekeeper audit", Action: name, Outcome: outcome, Principal: actor.Get("principal").Str, Role: roleOf(actor),
				catalog: cmp.Or(entity.Get("warehouse-id").Str, r.json("entity").Get("warehouse-id").Str, r.json("entities").Get("0.warehouse-id").Str),
				table:   append(split(entity.Get("namespace").String()), table), at: at,
			})
		}
	}
	checks := r.json("authorizations").Array()
	for _, check := range checks {
		add(check.Get("action"), check.Get("entity"), cmp.Or(map[string]string{"true": "allowed", "false": "denied"}[check.Get("allowed").Raw], outcome))
	}
	if len(checks) == 0 {
		for _, action := range gjson.Parse(cmp.Or(r.text("actions"), r.text("action"))).Array() {
			for _, entity := range gjson.Parse(cmp.Or(r.text("entities"), r.text("entity"))).Array() {
				add(action, entity, outcome)
			}
		}
	}
	return events, nil
}

func roleOf(actor gjson.Result) string {
	return cmp.Or(actor.Get("assumed-role").String(), actor.Get("assumed_role").String())
}

// split takes the parts of a name from a JSON list, or from between dots or unit separators.
func split(name string) (parts []string) {
	if !strings.HasPrefix(name, "[") {
		return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '\x1f' })
	}
	for _, part := range gjson.Parse(name).Array() {
		parts = append(parts, part.Str)
	}
	return parts
}

func snapshotID(member gjson.Result) (*int64, error) {
	text := strings.Trim(member.Raw, `"`)
	if text == "" || text == "null" || text == "-1" {
		return nil, nil
	}
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("%.40q is not a snapshot id", text)
	}
	return &id, nil
}

func moment(text string) (time.Time, error) {
	digits, err := value.Append(nil, value.Time, text, value.Style{Zone: "UTC"})
	if err != nil {
		return time.Time{}, fmt.Errorf("the event's time %.40q %w", text, err)
	}
	micros, err := strconv.ParseInt(string(digits), 10, 64)
	return time.UnixMicro(micros).UTC(), err
}
