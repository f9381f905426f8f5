package openmetadata

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// receipts are short hashes of facts that we wrote. They are stored on the edge
// or table that the facts are about, and so vanish with it. The server records
// no author for a column mapping and can't list a day's joins; receipts tell both.
type receipts map[string]bool

const receiptLength = 6

func receipt(fact ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, fact...))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5])[:receiptLength])
}

func parseReceipts(text string) receipts {
	parsed := receipts{}
	for word := range strings.FieldsSeq(text) {
		parsed[word] = true
	}
	return parsed
}

func (r receipts) String() string { return strings.Join(slices.Sorted(maps.Keys(r)), " ") }

// unlessSent sends a fact about a table that has no receipt for it.
func (p *push) unlessSent(t *table, fact string, send func() error) error {
	if !t.sent[fact] {
		if err := send(); err != nil {
			return err
		}
	}
	p.keep(t, fact)
	return nil
}

// keep notes a receipt for the table's next update.
func (p *push) keep(t *table, fact string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	t.kept[fact] = true
}
