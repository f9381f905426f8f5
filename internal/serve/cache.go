package serve

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"tributary/internal/metric"
)

// cache keeps the results last asked for, up to a total size. Nothing in it
// goes stale, since a key names everything that its result depends on.
type cache struct {
	mutex   sync.Mutex
	results *simplelru.LRU[string, *metric.Result]
	room    int64
	limit   int64
}

func newCache(limit int64) *cache {
	c := &cache{room: limit, limit: limit}
	// Its only error is for a size below one.
	c.results, _ = simplelru.NewLRU(math.MaxInt, func(key string, result *metric.Result) { c.room += sizeOf(key, result) })
	return c
}

func (c *cache) get(key string) (*metric.Result, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.results.Get(key)
}

func (c *cache) put(key string, result *metric.Result) {
	size := sizeOf(key, result)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if size > c.limit || c.results.Contains(key) {
		return
	}
	for c.room < size {
		c.results.RemoveOldest()
	}
	c.room -= size
	c.results.Add(key, result)
}

func sizeOf(key string, result *metric.Result) int64 {
	const perEntry, perColumn, perRow, perCell = 256, 64, 24, 24
	size := perEntry + len(key) + perColumn*len(result.Columns)
	for _, row := range result.Rows {
		size += perRow + perCell*len(row)
		for _, cell := range row {
			if cell != nil {
				size += len(*cell)
			}
		}
	}
	return int64(size)
}
