package pipeline

import (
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
