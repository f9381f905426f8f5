package lineage

import "iter"

// TokenClass is what kind of text a token is.
type TokenClass uint8

// The classes of token.
const (
	Symbol TokenClass = iota // Punctuation, an operator, or anything else.
	Word
	QuotedName
	Text // A string, with its quotes and any prefix.
	Number
)

// Tokens yields each token of sql as it is written, without spaces and comments.
func (d *Dialect) Tokens(sql string) iter.Seq2[TokenClass, string] {
	classes := map[tokenKind]TokenClass{tokenWord: Word, tokenQuotedName: QuotedName, tokenString: Text, tokenNumber: Number}
	return func(yield func(TokenClass, string) bool) {
		kind, start, end := d.scanPast(sql, 0)
		for kind != tokenEnd && yield(classes[kind], sql[start:end]) {
			kind, start, end = d.scanPast(sql, end)
		}
	}
}
