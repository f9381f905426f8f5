package trace

import (
	"context"

	"tributary/internal/duck"
)

// Impacts returns what depends on each of some tables or columns, which are named in full.
func Impacts(ctx context.Context, gold *duck.DB, roots []Node) (map[Node]*Impact, error) {
	const withColumns, downstream = true, true
	g, err := load(ctx, gold, withColumns, downstream)
	impacts := map[Node]*Impact{}
	for _, root := range roots {
		if err == nil && impacts[root] == nil {
			impacts[root], err = impactOf(ctx, gold, root, g.walk(root, Options{Downstream: true, Indirect: true}))
		}
	}
	return impacts, err
}
