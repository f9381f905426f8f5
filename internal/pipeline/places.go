package pipeline

import (
	"context"

	"tributary/internal/config"
	"tributary/internal/lake"
)

// Place returns where a region's lake is, or the group's.
func Place(workspace *config.Config, name string) lake.Place {
	place := lake.Place{Name: name, Dir: workspace.LakeDir(name), Remote: workspace.Lakes[name], RunsTable: "aggregates.runs"}
	if name == config.Group {
		place.RunsTable = "gold.runs"
	}
	return place
}

// lakeProbes tests what a run needs of a region's lake, or of the group's.
func lakeProbes(workspace *config.Config, name string) []Probe {
	probes := []Probe{{Lake: name, Subject: "lake", Claim: "can be opened and read", Try: func(ctx context.Context) error {
		return lake.Probe(ctx, Place(workspace, name))
	}}}
	if name != config.Group {
		return probes
	}
	for _, region := range workspace.Regions() {
		probes = append(probes, Probe{Lake: name, Subject: "lake", Claim: "the aggregates of " + region + " can be read", Try: func(ctx context.Context) error {
			return lake.Probe(ctx, Place(workspace, region))
		}})
	}
	return probes
}
