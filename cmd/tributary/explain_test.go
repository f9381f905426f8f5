package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExplainFindsAMaskedTableInAFileWithShortYears(t *testing.T) {
	e := newEstate(t)
	e.configure(sourceIn("eu", "one", "one", ""))
	e.day("one", "2026-03-01", "ann", 10)
	e.write("one/queries/2026-03-01.csv", "QUERY_ID,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME,QUERY_TEXT\n"+
		`1,ann,W,S,SUCCESS,01.03.26 00:10,1000,"insert into dw.s.""P/L v1.2"" select 1"`+"\n")
	e.must("run")
	for _, typed := range []string{`P/L v1.2`, `s."P/L v1.2"`, `ONE.dw.s.P/L v1.2`} {
		require.Regexp(t, `^one\.dw\.s\.masked_\w+ cost 10\.00 EUR in 2026-03`, e.must("explain", typed))
	}
	require.Contains(t, e.must("explain", "a", "--table", "P/L v1.2"), "a pays 10.00")
	e.exits(exitUsage, "explain", "other.P/L v1.2")
}
