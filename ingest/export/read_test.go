package export

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"tributary/ingest/value"
	"tributary/internal/duck"
)

var layout = Layout{
	Columns: []Column{
		{Name: "job_id", Kind: value.Text, Need: Filled},
		{Name: "query", Kind: value.Prose, Need: Present},
		{Name: "project", Kind: value.Text, Paths: []string{"project.id"}},
	},
	Discard:   []string{"project.plan"},
	Statement: "select the columns",
}

// rowsOf gives each row as "line: values extra problem".
func rowsOf(t testing.TB, file File) (rows []string) {
	_, err := Read(t.Context(), file, layout, func(row *Row) error {
		rows = append(rows, strings.TrimSpace(fmt.Sprintf("%d: %s %s%s %s", row.Line, strings.Join(row.Values, "|"), row.Extra, row.Raw, row.Problem)))
		return nil
	})
	if err != nil {
		rows = append(rows, err.Error())
	}
	return rows
}

func text(content string) File { return File{Content: strings.NewReader(content)} }

func packed(content []byte) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content)
	_ = w.Close()
	return out.String()
}

func TestEverySpellingGivesTheSameRow(t *testing.T) {
	clean := "job_id,query,project\nj1,\"a, \"\"b\"\"\nc\",p\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for content, line := range map[string]int{
		clean: 2, utf16: 2, "\ufeff" + clean: 2, packed([]byte(clean)): 2, strings.ReplaceAll(clean, "\n", "\r\n"): 2,
		strings.ReplaceAll(clean, "\n", "\r"): 2,

		"sep=;\nJobs of March\n\nPROJECT ID;Query;JOB_ID;\n;;;\n\n p ;\"a, \"\"b\"\"\nc\";j1;\nPROJECT ID;Query;JOB_ID;\n": 7,
		"job_id\tquery\tproject\nj1\t\"a, \"\"b\"\"\nc\"\t\"{\"\"ID\"\":\"\"p\"\"}\"":                                      2,
		"job_id,query,project\nj1,a\\, \"b\"\\\nc,p\n":                                                                     2,
		"job_id,query,project\nj1,\"a, \\\"b\\\"\nc\",p\n":                                                                 2,
		"\n" + `{"JOB_ID":"j1","query":"a, \"b\"\nc","Project":{"id":"p","plan":"huge"},"gone":null}`:                      2,
		"[\n\n" + `{"job_id":"j1",` + "\n" + `"query":"a, \"b\"\nc","project.id":"p"}]`:                                    3,
		"{\n" + `"job_id":"j1","query":"a, \"b\"\nc","project":"p"}`:                                                       1,
	} {
		assert.Equal(t, []string{fmt.Sprintf("%d: j1|a, \"b\"\nc|p", line)}, rowsOf(t, text(content)), "%q", content)
	}
}

func TestParquet(t *testing.T) {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	path := filepath.Join(t.TempDir(), "jobs.parquet")
	require.NoError(t, db.Exec(t.Context(), `copy (select 9007199254740993 as JOB_ID, null::varchar as query,
		{id: 'p', number: 1} as project, 1.10::decimal(38, 2) as cost) to `+duck.Literal(path)))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	want := []string{`1: 9007199254740993||p {"project.number":1,"cost":"1.10"}`}
	assert.Equal(t, want, rowsOf(t, File{Path: path, Content: bytes.NewReader(content)}))
	assert.Equal(t, want, rowsOf(t, File{Content: strings.NewReader(packed(content)), Scratch: t.TempDir()}))
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Read me first"}))
	_, err := book.NewSheet("Jobs")
	require.NoError(t, err)
	require.NoError(t, book.SetSheetRow("Jobs", "A1", &[]any{"Jobs of March"}))
	require.NoError(t, book.SetSheetRow("Jobs", "B3", &[]any{"Job ID", "Query", "Cost", "Project"}))
	require.NoError(t, book.SetSheetRow("Jobs", "B5", &[]any{"j1", "q", 1234.567}))
	rounded, err := book.NewStyle(&excelize.Style{NumFmt: 3})
	require.NoError(t, err)
	require.NoError(t, book.SetCellStyle("Jobs", "D5", "D5", rounded))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, []string{`5: j1|q| {"Cost":"1234.567"}`}, rowsOf(t, File{Content: content}))
}

func TestBadRowsKeepTheirLineAndText(t *testing.T) {
	for content, want := range map[string][]string{
		"job_id,query,note\nj1,\"two\nlines\",x\nj2,short\nj3,a,b,c\nj\xe9,q,\n": {
			"2: j1|two\nlines| {\"note\":\"x\"}", "4: || j2,short the row has 2 fields, not 3", "5: || j3,a,b,c the row has 4 fields, not 3",
			"6: j\ufffd|q|  job_id is not UTF-8 text: save the file as UTF-8",
		},
		"job_id,query\nj1,\"open\nj2,swallowed\n": {
			`2: || j1,"open a quote is left open, or stands inside a field`, "3: || j2,swallowed a quote is left open, or stands inside a field",
		},
		"{\"job_id\":\"j1\"\n{\"job_id\":\"j2\"}":    {`1: || {"job_id":"j1" the row is not a valid JSON object`, "2: j2||"},
		"[{\"job_id\":\"j1\"},\n{\"job_id\":":        {"1: j1||", "line 2: the JSON is cut off"},
		"j1,select 1,p\n":                            {"line 1: no header row names the columns; export with:\nselect the columns"},
		"job_id,project\n":                           {"line 1: no column query; export with:\nselect the columns"},
		"job_id,query,JOB_ID\n":                      {"line 1: column JOB_ID appears twice"},
		packed([]byte("job_id,query\nj1,q\n"))[:25]:  {"line 1: the file is cut off"},
		"job_id,query\nj1,\"" + oversized() + "\"\n": {"line 1: " + errLongRow.Error()},
	} {
		assert.Equal(t, want, rowsOf(t, text(content)), "%.80q", content)
	}
}

func oversized() string { return strings.Repeat("x", MaxRowBytes+1<<20) }

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"job_id,query\nj,\"a\\\"\n", `[{"job_id":1,"project":{"id":[]}}]`, "{\n}", `{"query":"{"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if strings.HasPrefix(content, "P") {
			t.Skip("libraries read Parquet and XLSX")
		}
		var last int64
		_, _ = Read(t.Context(), text(content), layout, func(row *Row) error {
			require.GreaterOrEqual(t, row.Line, max(last, 1))
			last = row.Line
			return nil
		})
	})
}
