package openmetadata

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

const (
	testCases       = "/dataQuality/testCases"
	checkDefinition = "tributaryCheck"
	pipelineName    = "run"
)

// ensure creates an entity unless one has its name.
func (p *push) ensure(ctx context.Context, kind, collection string, body object) error {
	name := body["name"].(string)
	if exists, err := p.find(ctx, byName(collection, name)+"?include=all", nil); exists || err != nil {
		return err
	}
	return except(http.StatusConflict, p.write(ctx, Change{Create, kind, name}, request{method: http.MethodPost, path: collection, body: body}))
}

// pushChecks shows the gates as test cases on the pipeline's own tables.
func (p *push) pushChecks(ctx context.Context) {
	if len(p.catalog.Checks) == 0 || p.failed("define the checks", p.ensure(ctx, "test definition", "/dataQuality/testDefinitions", object{
		"name": checkDefinition, "description": "A check that Tributary runs before it publishes a table.",
		"entityType": "TABLE", "testPlatforms": []string{"Other"}, "parameterDefinition": []object{},
	})) {
		return
	}
	// A table's first test case creates its suite, so one table's go in sequence.
	checks := map[*table][]Check{}
	for _, check := range p.catalog.Checks {
		checks[p.byName[check.Table]] = append(checks[p.byName[check.Table]], check)
	}
	each(ctx, p, p.tables, func(t *table) {
		for _, check := range checks[t] {
			p.failed("write check "+check.Name+" of "+t.FQN, p.sendCheck(ctx, t, check))
		}
	})
}

func (p *push) sendCheck(ctx context.Context, t *table, check Check) error {
	var stored struct {
		FQN            string `json:"fullyQualifiedName"`
		TestCaseResult struct{ Result string }
	}
	name := check.Lake + "_" + check.Name
	fqn := qualify(t.FQN, name)
	exists, err := p.find(ctx, byName(testCases, fqn)+"?fields=testCaseResult", &stored)
	if err == nil && !exists {
		body := object{
			"name": name, "description": check.Claim, "testDefinition": checkDefinition,
			"entityLink": "<#E::table::" + t.FQN + ">", "parameterValues": []object{},
		}
		err = p.write(ctx, Change{Create, "test case", fqn}, request{http.MethodPut, testCases, body, &stored})
	}
	status, result := "Success", "No offending rows."
	if check.Failures > 0 {
		status, result = "Failed", fmt.Sprintf("Offending rows: %d. This check only warns.", check.Failures)
		if check.Blocking {
			result = fmt.Sprintf("Offending rows: %d. The run was stopped.", check.Failures)
		}
	}
	if err != nil || stored.TestCaseResult.Result == result {
		return err
	}
	body := object{
		"timestamp": check.At.UnixMilli(), "testCaseStatus": status, "result": result,
		"testResultValue": []object{{"name": "offendingRows", "value": strconv.FormatInt(check.Failures, 10)}},
	}
	add := request{method: http.MethodPost, path: testCases + "/testCaseResults/" + url.PathEscape(stored.FQN), body: body}
	return except(http.StatusConflict, p.write(ctx, Change{Create, "test result", fqn}, add))
}

func (c *Catalog) lastStarted() (last time.Time) {
	for _, stage := range c.Stages {
		if stage.Started.After(last) {
			last = stage.Started
		}
	}
	return last
}

// pushRun shows the last run as a pipeline's status, with a task for each lake.
func (p *push) pushRun(ctx context.Context) {
	if len(p.catalog.Stages) == 0 {
		return
	}
	err := p.ensure(ctx, "service", "/services/pipelineServices", object{"name": p.Name, "serviceType": "CustomPipeline"})
	if err == nil {
		err = p.sendStatus(ctx)
	}
	p.failed("write the run's status", err)
}

func (p *push) sendStatus(ctx context.Context) error {
	var stored struct {
		ID             string
		Tasks          []struct{ Name string }
		PipelineStatus struct{ Timestamp int64 }
	}
	fqn := qualify(quote(p.Name), pipelineName)
	exists, err := p.find(ctx, byName("/pipelines", fqn)+"?fields=tasks,pipelineStatus", &stored)
	if err != nil {
		return err
	}
	var (
		newTasks, statuses []object
		patch              []operation
	)
	overall := "Successful"
	for _, stage := range p.catalog.Stages {
		status := "Successful"
		if !stage.Succeeded {
			status, overall = "Failed", "Failed"
		}
		statuses = append(statuses, object{
			"name": stage.Lake, "executionStatus": status, "startTime": stage.Started.UnixMilli(), "endTime": stage.Finished.UnixMilli(),
		})
		if !slices.Contains(stored.Tasks, struct{ Name string }{stage.Lake}) {
			newTasks, patch = append(newTasks, object{"name": stage.Lake}), append(patch, set("/tasks/-", object{"name": stage.Lake}))
		}
	}
	switch {
	case !exists || len(stored.Tasks) == 0:
		body := object{"name": pipelineName, "service": quote(p.Name), "tasks": newTasks}
		err = p.write(ctx, Change{Create, "pipeline", fqn}, request{method: http.MethodPut, path: "/pipelines", body: body})
	case patch != nil: // A repeat would append twice, so a failure is left to the next push.
		err = p.writeOnce(ctx, Change{Update, "pipeline", fqn}, request{method: http.MethodPatch, path: "/pipelines/" + stored.ID, body: patch})
	}
	at := p.catalog.lastStarted().UnixMilli()
	if err != nil || stored.PipelineStatus.Timestamp >= at {
		return err
	}
	body := object{"timestamp": at, "executionStatus": overall, "taskStatus": statuses}
	return p.write(ctx, Change{Create, "run status", fqn}, request{method: http.MethodPut, path: "/pipelines/" + url.PathEscape(fqn) + "/status", body: body})
}
