package answer

import (
	"slices"
	"strings"

	"tributary/internal/metric"
)

// IsGold reports whether a table is one of Tributary's own.
func IsGold(table string) bool {
	namespace, rest, _ := strings.Cut(table, ".")
	return namespace == "gold" && !strings.Contains(rest, ".")
}

// IsPersonal reports whether Resolve would refuse to reveal one of these columns. It goes by the
// snapshots last pinned, as by TypedModels.
func (m *Metrics) IsPersonal(sources []metric.Source) bool {
	for _, source := range sources {
		for _, stored := range m.Stored(source) {
			known, _ := m.pins.known.Load(stored.Table)
			if pin, ok := known.(*pin); ok && pin.err == nil && len(pin.Personal) > 0 && (stored.Column == "*" || slices.Contains(pin.Personal, stored.Column)) {
				return true
			}
		}
	}
	return false
}
