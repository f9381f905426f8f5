package diff

import "slices"

// pair is one thing before and after. It lacks a side if it was added or removed.
type pair[T any] struct{ old, new *T }

// match pairs things by each key in turn, where it isn't empty. The old ones come first, in their order.
func match[T any](olds, news []T, keys ...func(T) string) []pair[T] {
	pairs, taken := make([]pair[T], len(olds)), make([]bool, len(news))
	for i := range olds {
		pairs[i].old = &olds[i]
	}
	for _, key := range keys {
		free := map[string][]int{}
		for j := range news {
			if k := key(news[j]); !taken[j] && k != "" {
				free[k] = append(free[k], j)
			}
		}
		for i := range olds {
			if k := key(olds[i]); pairs[i].new == nil && len(free[k]) > 0 {
				pairs[i].new, taken[free[k][0]], free[k] = &news[free[k][0]], true, free[k][1:]
			}
		}
	}
	for j := range news {
		if !taken[j] {
			pairs = append(pairs, pair[T]{new: &news[j]})
		}
	}
	return pairs
}

// without returns, sorted, the texts that others lacks.
func without(texts, others []string) []string {
	others = sorted(others)
	return slices.DeleteFunc(sorted(texts), func(text string) bool {
		_, found := slices.BinarySearch(others, text)
		return found
	})
}

func sorted(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
