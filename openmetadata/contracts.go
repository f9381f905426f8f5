package openmetadata

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

type storedContract struct {
	ID, Name, DisplayName, EntityStatus string
	FQN                                 string `json:"fullyQualifiedName"`
	Entity                              reference
	Schema                              []column
	LatestResult                        struct{ Message string }
}

var (
	contractStages = map[string]string{"active": "Approved", "deprecated": "Deprecated", "retired": "Deprecated"}
	// Any other status is no verdict. Of the server's words, only Queued claims none.
	verdicts = map[string]string{"verified": "Success", "passed": "Success", "failed": "Failed"}
)

const resultPrefix = "Tributary: "

func (p *push) pushContracts(ctx context.Context) {
	each(ctx, p, p.tables, func(t *table) {
		if t.facts.Contract != nil {
			p.failed("write the contract of "+t.FQN, p.sendContract(ctx, t, *t.facts.Contract))
		}
	})
}

func (p *push) sendContract(ctx context.Context, t *table, contract Contract) (err error) {
	var stored storedContract
	if !t.isNew {
		if _, err := p.find(ctx, "/dataContracts/entity?entityType=table&entityId="+t.ID, &stored); err != nil {
			return err
		}
	}
	// The server refuses a contract that names a column which the table lacks.
	present, absent := []placeholder{}, []string{}
	var names []string
	for _, name := range contract.Columns {
		if at := t.columnAt(name); at < 0 {
			absent = append(absent, name)
		} else if !slices.Contains(names, t.Columns[at].Name) {
			names, present = append(names, t.Columns[at].Name), append(present, placeholder{t.Columns[at].Name, t.Columns[at].DataType})
		}
	}
	title := strings.TrimSpace(contract.ID + " " + contract.Version)
	stage := cmp.Or(contractStages[contract.Stage], "Draft")
	switch {
	case stored.Entity.ID != t.ID: // It has none, or one that it inherits.
		stored = storedContract{}
		body := object{"name": p.Name, "displayName": title, "entity": t.reference(), "entityStatus": stage, "schema": present}
		err = p.write(ctx, Change{Create, "contract", t.FQN}, request{http.MethodPut, "/dataContracts", body, &stored})
	case stored.Name != p.Name:
		p.skip("the contract of %s: it has another, and a table can have only one", t.FQN)
		return nil
	case stored.DisplayName != title || stored.EntityStatus != stage || !slices.Equal(columnNames(stored.Schema), names):
		patch := []operation{set("/displayName", title), set("/entityStatus", stage), set("/schema", present)}
		err = p.write(ctx, Change{Update, "contract", t.FQN}, request{method: http.MethodPatch, path: "/dataContracts/" + stored.ID, body: patch})
	}
	if err != nil {
		return err
	}
	return p.sendVerdict(ctx, t, stored, len(present), absent)
}

// result changes only with the verdict or the verified snapshot, so that a quiet night sends nothing.
func (c Contract) result() string {
	sentences := []string{strings.TrimSuffix(c.Status+": "+c.Reason, ": ")}
	if !c.Serving.IsZero() {
		sentences = append(sentences, "Readers get the data of "+c.Serving.Format("2006-01-02 15:04")+" UTC")
	}
	if c.TagNotice != "" {
		sentences = append(sentences, "Note that "+c.TagNotice)
	}
	return resultPrefix + strings.Join(sentences, ". ") + "."
}

func (p *push) sendVerdict(ctx context.Context, t *table, stored storedContract, present int, absent []string) error {
	status, message := cmp.Or(verdicts[t.facts.Contract.Status], "Queued"), t.facts.Contract.result()
	at := max(cmp.Or(p.catalog.lastStarted(), time.Now()).UnixMilli(), t.facts.Contract.CheckedAt.UnixMilli())
	body := object{"dataContractFQN": stored.FQN, "timestamp": at}
	if len(absent) > 0 && !t.isPlaceholder() {
		status, message = "Failed", fmt.Sprintf("%s The table lacks: %s.", message, strings.Join(absent, ", "))
		body["schemaValidation"] = object{"passed": present, "failed": len(absent), "total": present + len(absent), "failedFields": absent}
	}
	// A repeat overwrites the result with the same ID.
	body["id"] = uuid.NewSHA1(uuid.NameSpaceURL, fmt.Append(nil, stored.FQN, at, message))
	body["contractExecutionStatus"], body["result"] = status, message

	fact := receipt("verdict", stored.ID, message)
	if latest := stored.LatestResult.Message; strings.HasPrefix(latest, resultPrefix) && latest != message {
		delete(t.sent, fact) // A killed push left another verdict, and no receipt.
	}
	return p.unlessSent(t, fact, func() error {
		return p.write(ctx, Change{Create, "contract result", t.FQN}, request{method: http.MethodPut, path: "/dataContracts/" + stored.ID + "/results", body: body})
	})
}
