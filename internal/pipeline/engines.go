package pipeline

import (
	"maps"
	"slices"
	"sync"

	"tributary/ingest"
	"tributary/ingest/bigquery"
	"tributary/ingest/databricks"
	"tributary/ingest/ecb"
	"tributary/ingest/focus"
	"tributary/ingest/openlineage"
	"tributary/ingest/postgres"
	"tributary/ingest/snowflake"
	"tributary/ingest/trino"
	"tributary/internal/config"
	"tributary/internal/model"
	"tributary/lineage/history"
	"tributary/sql"
)

// Engines holds every engine by its name in the configuration.
var Engines = map[string]ingest.Engine{
	config.BigQuery:    bigquery.Engine{},
	config.Databricks:  databricks.Engine{},
	config.OpenLineage: openlineage.Engine{},
	config.Postgres:    postgres.Engine{},
	config.Snowflake:   snowflake.Engine{},
	config.Trino:       trino.Engine{},
}

func allFeeds() []ingest.Feed {
	feeds := []ingest.Feed{ecb.Rates, focus.Bill}
	for _, name := range slices.Sorted(maps.Keys(Engines)) {
		for _, feed := range Engines[name].Feeds() {
			// Engines share the table of column lists.
			if !slices.ContainsFunc(feeds, func(other ingest.Feed) bool { return other.Name == feed.Name }) {
				feeds = append(feeds, feed)
			}
		}
	}
	return feeds
}

// inputsOf lists the feeds that a region reads.
func inputsOf(workspace *config.Config, region string) (inputs []ingest.Input) {
	if len(workspace.Rates) > 0 {
		inputs = append(inputs, ingest.Input{Feed: ecb.Rates, Patterns: workspace.Rates})
	}
	for _, source := range workspace.SourcesIn(region) {
		for _, feed := range append(Engines[source.Engine].Feeds(), focus.Bill) {
			input := ingest.Input{Source: source.Name, Feed: feed, Patterns: source.Files[feed.Key]}
			if source.Live.Fetches(feed.Key) {
				input.Remote = &ingest.Remote{Server: Engines[source.Engine].(ingest.Server), Live: source.Live}
			}
			if source.Has(feed.Key) {
				inputs = append(inputs, input)
			}
		}
	}
	return inputs
}

// namingOf says how each source names its tables.
func namingOf(configured []config.Source) map[string]*history.Source {
	sources := map[string]*history.Source{}
	for _, s := range configured {
		sources[s.Name] = &history.Source{Name: s.Name, Dialect: Engines[s.Engine].Dialect(), Database: s.Database, Schema: s.Schema, Mounts: s.Mounts}
	}
	return sources
}

var regionGraph = sync.OnceValues(func() (*model.Graph, error) {
	models, err := model.Load(sql.Models, model.Region)
	if err != nil {
		return nil, err
	}
	for _, feed := range allFeeds() {
		typed := &model.Model{Name: "typed." + feed.Name, Path: "the " + feed.Name + " feed", Store: model.Memory, Body: feed.Typed()}
		if feed.History {
			typed.Store = model.View // It is read once, and holds the SQL text.
		}
		models = append(models, typed)
	}
	return model.NewGraph(models)
})

var groupGraph = sync.OnceValues(func() (*model.Graph, error) {
	models, err := model.Load(sql.Models, model.Group)
	if err != nil {
		return nil, err
	}
	return model.NewGraph(models)
})

func graphOf(lake string) (*model.Graph, error) {
	if lake == config.Group {
		return groupGraph()
	}
	return regionGraph()
}
