package chargeback

import "strings"

// Stored is a table that a source has written, and whose size is known.
type Stored struct {
	Source, Table string
	Bytes         int64
	Writer        string // The last brand to write it, which stands in for a builder.
}

// placeStorage takes storage out of overhead where its source's tables have
// sizes, and returns it as their cost. A line with a label keeps its brand.
func placeStorage(p Period) (rest []Residue, placed []Cost) {
	bytes := map[string]int64{}
	for _, stored := range p.Stored {
		bytes[stored.Source] += stored.Bytes
	}
	storage := amounts{}
	for _, r := range p.Residues {
		if r.Category == Overhead && r.Brand == "" && bytes[r.Source] > 0 && strings.Contains(strings.ToLower(r.Item), "storage") {
			storage.add(r.Source, r.Amount)
		} else {
			rest = append(rest, r)
		}
	}
	for _, stored := range p.Stored {
		if amount, ok := storage[stored.Source]; ok {
			placed = append(placed, Cost{Source: stored.Source, Runner: stored.Writer, Table: stored.Table, Amount: portion(amount, stored.Bytes, bytes[stored.Source])})
		}
	}
	return rest, placed
}
