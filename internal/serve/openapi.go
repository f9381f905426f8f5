package serve

import (
	_ "embed"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed openapi.yaml
var openAPIText []byte

var openAPI = sync.OnceValue(func() (document map[string]any) {
	if err := yaml.Unmarshal(openAPIText, &document); err != nil {
		panic(err) // The file is embedded.
	}
	return document
})

// schemas refer to nothing outside themselves, so they describe the MCP tools too.
func schemas() map[string]any {
	return openAPI()["components"].(map[string]any)["schemas"].(map[string]any)
}
