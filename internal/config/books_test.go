package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBooksRefuseWhatALedgerWouldMisread(t *testing.T) {
	for setting, complaint := range map[string]string{
		"brands: {a: {budget: 9.500}}":     "not a budget",
		"brands: {a: {budget: 9500 GBP}}":  "in the brand's own currency",
		"brands: {a: {budget: -1}}":        "not a budget",
		"brands: {a: {cost_center: x}}":    `did you mean "cost_centre"`,
		"journal: {expense_account: \"\"}": "expected a code",
	} {
		file := filepath.Join(t.TempDir(), FileName)
		require.NoError(t, os.WriteFile(file, []byte("currency: EUR\nsources: {s: {engine: snowflake, bill: b}}\n"+setting), 0o600))
		_, err := Load(file)
		require.ErrorContains(t, err, complaint, setting)
	}
}
