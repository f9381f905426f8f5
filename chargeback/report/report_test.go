package report

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"tributary/chargeback"
)

func TestFileNamesAreDistinctAndPlain(t *testing.T) {
	long := strings.Repeat("ş/", 200)
	seen := map[string]bool{}
	for _, brand := range []string{".", "..", "a/b", `a\b`, "a%2Fb", "C:", "NUL", ".13", "\u2e13", "a\x00", long + "a", long + "b"} {
		name := fileName(brand)
		require.Regexp(t, `^[\pL\d%~]+$`, name)
		require.Less(t, len(name), 200)
		require.False(t, seen[name], brand)
		seen[name] = true
	}
}

func TestRoundTogetherKeepsTheTotal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		exact := make([]decimal.Decimal, 1+random.IntN(6))
		for i := range exact {
			exact[i] = decimal.New(random.Int64N(20_000)-10_000, -3)
		}
		rounded := roundTogether(exact, 2)
		require.Equal(t, decimal.Sum(decimal.Zero, exact...).StringFixed(2), decimal.Sum(decimal.Zero, rounded...).StringFixed(2))
		for i := range exact {
			require.True(t, rounded[i].Sub(exact[i]).Abs().LessThan(decimal.New(1, -2)), "%v became %v", exact, rounded)
		}
	}
}

func periodOf(name string, amounts ...int64) *Period {
	p := &Period{Name: name, Currency: "EUR", holding: &holding{books: map[string]books{chargeback.Unallocated: {currency: "EUR"}}}}
	for i, amount := range amounts {
		p.Lines = append(p.Lines, chargeback.Line{Source: "s", Brand: string(rune('a' + i)), Category: chargeback.Overhead, Amount: decimal.NewFromInt(amount)})
	}
	return p
}

func write(t *testing.T, dir string, p *Period) error {
	folder, err := OpenFolder(dir)
	require.NoError(t, err)
	defer func() { require.NoError(t, folder.Close()) }()
	if err := folder.Stage(t.Context(), p); err != nil {
		return err
	}
	return folder.Commit([]*Period{p})
}

func TestMonthsOfCreditsOrOfNothingHavePages(t *testing.T) {
	for total, p := range map[string]*Period{"−5.00": periodOf("2026-01", -5), "0.00": periodOf("2026-02", 5, -5), "0.00<": periodOf("2026-03")} {
		dir := t.TempDir()
		require.NoError(t, write(t, dir, p))
		page, err := os.ReadFile(filepath.Join(dir, p.Name, pageFile))
		require.NoError(t, err)
		require.Contains(t, string(page), `class="value">`+total)
		require.NotRegexp(t, `NaN|Inf\b|ZgotmplZ`, string(page))
	}
}

func TestAPeriodThatIsGoneLosesItsFolder(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, write(t, dir, periodOf("2026-01", 1)))
	require.NoError(t, write(t, dir, periodOf("2026-02", 1)))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	require.Equal(t, "2026-02", entries[0].Name())
}

func TestALinkLeadsNowhere(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "2026-01")))
	require.ErrorContains(t, write(t, dir, periodOf("2026-01", 1)), "escapes")
	entries, err := os.ReadDir(outside)
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestAFileThatWasChangedIsWrittenAgain(t *testing.T) {
	dir, p := t.TempDir(), periodOf("2026-01", 1)
	folder, err := OpenFolder(dir)
	require.NoError(t, err)
	defer func() { require.NoError(t, folder.Close()) }()
	folder.Figures = "tonight's"
	require.NoError(t, folder.Stage(t.Context(), p))
	require.NoError(t, folder.Commit([]*Period{p}))
	require.True(t, folder.Has(p))
	require.NoError(t, os.Truncate(filepath.Join(dir, p.Name, pageFile), 100))
	require.False(t, folder.Has(p))
}
