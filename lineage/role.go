package lineage

// Kind is "direct" or "indirect".
func (r Role) Kind() string {
	if r.Direct() {
		return "direct"
	}
	return "indirect"
}
