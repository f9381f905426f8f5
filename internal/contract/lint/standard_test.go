package lint

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tributary/internal/contract"
	"tributary/internal/contract/files"
	"tributary/internal/contract/review"
)

const standard = "../../../../shared/data/odcs"

func examples(t testing.TB) (all []files.File) {
	folders, _ := filepath.Glob(standard + "/examples-*")
	if folders == nil {
		t.Skip("the standard's examples are not at " + standard)
	}
	for _, folder := range folders {
		found, err := files.Read(folder)
		require.NoError(t, err)
		all = append(all, found...)
	}
	return all
}

func errorsIn(content string) (messages []string) {
	for _, f := range Text(content) {
		if f.Level == review.Error {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

func TestTheStandardsExamplesPass(t *testing.T) {
	all := examples(t)
	assert.Len(t, all, 35)
	for _, file := range all {
		assert.Empty(t, errorsIn(file.Content), file.Path)
	}
}

func plain(n *node) any {
	switch n.Kind {
	case contract.Map:
		object := map[string]any{}
		for _, item := range n.Items {
			object[item.Key] = plain(item)
		}
		return object
	case contract.List:
		list := []any{}
		for _, item := range n.Items {
			list = append(list, plain(item))
		}
		return list
	case contract.String:
		return n.Text
	case contract.Number:
		return json.Number(n.Canonical())
	case contract.Bool:
		return n.Text == "true"
	}
	return nil
}

func nested(n *node) (all []*node) {
	for _, item := range n.Items {
		all = append(append(all, item), nested(item)...)
	}
	return all
}

// mutate drops a value, replaces it, or adds one that belongs somewhere in the donors.
func mutate(random *rand.Rand, document *node, donors []*node) {
	parents := slices.DeleteFunc(append(nested(document), document), func(n *node) bool { return len(n.Items) == 0 })
	parent, donor := parents[random.IntN(len(parents))], *donors[random.IntN(len(donors))]
	at := random.IntN(len(parent.Items))
	switch key := parent.Items[at].Key; random.IntN(4) {
	case 0:
		parent.Items = slices.Delete(parent.Items, at, at+1)
	case 1:
		for donor.Key != key && random.IntN(2000) > 0 {
			donor = *donors[random.IntN(len(donors))]
		}
		fallthrough
	case 2:
		donor.Key, parent.Items[at] = key, &donor
	default:
		parent.Items = append(parent.Items, &donor)
	}
}

// isLenient knows where lint parts from the schemas on purpose: it reads the shapes of all
// versions, and the standard's text allows what the schemas get wrong.
func isLenient(document *node) bool {
	return slices.ContainsFunc(nested(document), func(n *node) bool {
		operators := slices.DeleteFunc(slices.Clone(contract.Operators), func(operator string) bool { return n.Find(operator) == nil })
		return n.Is(contract.Null) && n.Key != "value" && n.Key != "" || len(operators) > 1 || n.Find("rule") != nil && n.Find("metric") == nil ||
			strings.HasPrefix(n.Key, "exclusiveM") && n.Is(contract.Bool) ||
			n.Find("logicalTypeOptions") != nil && n.Find("logicalType") == nil ||
			n.Key == "id" && n.Is(contract.String) && strings.ContainsAny(n.Text, ":*()")
	})
}

func TestMutationsAreJudgedAsTheSchemasJudgeThem(t *testing.T) {
	own, err := os.ReadFile("testdata/every_key.yaml")
	require.NoError(t, err)
	seeds := slices.DeleteFunc(examples(t), func(f files.File) bool { return len(f.Content) > 20_000 })
	seeds = append(seeds, slices.Repeat([]files.File{{Content: string(own)}}, 20)...)
	parse := func(file files.File) *node {
		documents, err := contract.Documents(file.Content)
		require.NoError(t, err)
		return documents[0]
	}
	var donors []*node
	for _, seed := range seeds {
		donors = append(donors, nested(parse(seed))...)
	}
	schemas := map[string]*jsonschema.Schema{}
	for _, version := range []string{"v3.0.0", "v3.0.2", "v3.1.0"} {
		schemas[version], err = jsonschema.NewCompiler().Compile(standard + "/schema/odcs-json-schema-" + version + ".json")
		require.NoError(t, err)
	}
	random, passed, refused := rand.New(rand.NewPCG(7, 7)), 0, 0
	for range 3000 {
		document := parse(seeds[random.IntN(len(seeds))])
		document.Find("apiVersion").Text = []string{"v3.0.0", "v3.0.2", "v3.1.0", "v3.1.0"}[random.IntN(4)]
		mutate(random, document, donors)
		version := document.Get("apiVersion").String()
		content, err := json.Marshal(plain(document))
		require.NoError(t, err)
		schema := schemas[version]
		if schema == nil {
			continue
		}
		switch verdict := schema.Validate(plain(document)); {
		case verdict == nil:
			passed++
			assert.Empty(t, errorsIn(string(content)), "%s", content)
		case version == "v3.1.0" && !isLenient(document):
			refused++
			assert.NotEmpty(t, errorsIn(string(content)), "%v", verdict)
		}
	}
	t.Logf("%d valid, %d invalid", passed, refused)
	assert.Greater(t, min(passed, refused), 400)
}
