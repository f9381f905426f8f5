package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"tributary/internal/pipeline"
	"tributary/internal/render"
)

// quietFor is how long a run may print nothing before it says what it is doing.
const quietFor = 3 * time.Second

// progress prints plain lines, which survive a scheduler's log.
type progress struct {
	out     io.Writer
	started time.Time
	done    chan struct{}

	mutex    sync.Mutex
	stages   map[string]string // By lake.
	spoke    time.Time
	warnings int
	steps    []pipeline.Step
}

func startProgress(out io.Writer) *progress {
	p := &progress{out: out, started: time.Now(), spoke: time.Now(), done: make(chan struct{}), stages: map[string]string{}}
	go func() {
		for tick := time.Tick(time.Second); ; {
			select {
			case <-tick:
				p.remind()
			case <-p.done:
				return
			}
		}
	}()
	return p
}

func (p *progress) Began(lake, stage string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.stages[lake] = stage
}

func (p *progress) Did(step pipeline.Step) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	status := "ok"
	if step.Warning {
		status = "warn"
		p.warnings++
	}
	p.steps = append(p.steps, step)
	p.line(status, step)
}

// remind speaks less often the longer a run takes.
func (p *progress) remind() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Since(p.spoke) < max(quietFor, time.Since(p.started)/10) {
		return
	}
	for _, lake := range slices.Sorted(maps.Keys(p.stages)) {
		if p.stages[lake] != "" {
			p.line("...", pipeline.Step{Lake: lake, Name: "working", Summary: p.stages[lake], Took: time.Since(p.started)})
		}
	}
}

func (p *progress) stop(asOf time.Time, published bool) {
	p.done <- struct{}{}
	if published {
		summary := fmt.Sprintf("as of %s, %s", asOf.Format(time.DateOnly), render.Count(p.warnings, "warning"))
		p.line("done", pipeline.Step{Summary: summary, Took: time.Since(p.started)})
	}
}

func (p *progress) line(status string, step pipeline.Step) {
	printStep(p.out, status, step)
	p.spoke = time.Now()
}

func printStep(out io.Writer, status string, step pipeline.Step) {
	if log, ok := out.(jsonLog); ok {
		write := map[bool]func(string, ...any){false: log.Info, true: log.Warn}[status == "warn"]
		write(step.Summary, "lake", step.Lake, "stage", cmp.Or(step.Name, status), "seconds", inSeconds(step.Took))
		return
	}
	text := fmt.Sprintf("%-5s %-6s %-8s %-44s", status, step.Lake, step.Name, render.Printable(step.Summary))
	if step.Took > 0 {
		text += fmt.Sprintf(" %5.1fs", step.Took.Seconds())
	}
	fmt.Fprintln(out, strings.TrimRight(text, " "))
}
