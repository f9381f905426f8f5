package config

import "go.yaml.in/yaml/v3"

// OpenMetadata is the server that lineage is pushed to.
type OpenMetadata struct{}

func (r *reader) openMetadata(node *yaml.Node) *OpenMetadata {
	r.read(node, "openmetadata: ", keys{})
	return nil
}

// RegionSettings returns what a region's aggregates depend on.
func (o *OpenMetadata) RegionSettings(string) any { return nil }
