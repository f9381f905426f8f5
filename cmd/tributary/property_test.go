package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/fixtures"
)

var lastDay = time.Date(2026, time.March, 31, 0, 0, 0, 0, time.UTC)

func generated(t *testing.T, options fixtures.Options) (workspace, fixtures.Summary) {
	w := workspace{t, t.TempDir()}
	options.End = lastDay
	summary, err := fixtures.Write(t.Context(), w.dir, options)
	require.NoError(t, err)
	return w, summary
}

func (w workspace) night(flags ...string) {
	w.must(append([]string{"run", "--as-of", lastDay.Format(time.DateOnly)}, flags...)...)
}

func TestAnySequenceOfRunsEndsWhereOneRunWould(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w, _ := generated(t, fixtures.Options{Statements: 3000, Seed: seed, DailyFiles: true})
			w.night()
			want := w.figures()
			require.NoError(t, os.RemoveAll(w.path("lake")))

			// With seed 0 the files come late at random; with 1, the newest come last, as in real nights.
			random := rand.New(rand.NewPCG(seed, 0))
			batches, held := make([][]string, 3), map[string]string{}
			for _, files := range w.dailyFiles() {
				for i, file := range files[1:] {
					batch := random.IntN(len(batches) + 1)
					if seed == 1 {
						batch = len(batches) - min((len(files)-2-i)/7, len(batches))
					}
					if batch > 0 {
						batches[batch-1], held[file] = append(batches[batch-1], file), w.read(file)
						require.NoError(t, os.Remove(w.path(file)))
					}
				}
			}
			w.night()
			for _, batch := range batches {
				for _, file := range batch {
					w.write(file, held[file])
				}
				for _, file := range batch {
					// Cloud Billing's rows have no key, so a copy of them stops the run.
					if random.IntN(10) == 0 && !strings.Contains(file, "billing") {
						w.write(filepath.Join(filepath.Dir(file), strings.Replace(filepath.Base(file), ".", "-again.", 1)), held[file])
					}
				}
				w.night()
				require.NoError(t, os.Remove(w.path(batch[0])))
			}
			require.Equal(t, want, w.figures())

			require.NoError(t, os.RemoveAll(w.path("exports")))
			w.night("--rebuild")
			require.Equal(t, want, w.figures())
		})
	}
}

// dailyFiles lists the exports that come a file a day, by folder.
func (w workspace) dailyFiles() (folders [][]string) {
	for _, file := range w.files("exports") {
		if last := len(folders) - 1; last >= 0 && filepath.Dir(folders[last][0]) == filepath.Dir(file) {
			folders[last] = append(folders[last], file)
		} else {
			folders = append(folders, []string{file})
		}
	}
	return slices.DeleteFunc(folders, func(files []string) bool { return len(files) < 20 })
}

// The generator adds up its bills with no code of the pipeline's.
func TestEverySourceIsChargedItsBill(t *testing.T) {
	t.Parallel()
	w, summary := generated(t, fixtures.Options{Statements: 1000, Seed: 7})
	w.night()
	var want [][]string
	for name, source := range summary.Sources {
		for period, bill := range source.Bills {
			want = append(want, []string{period, name, bill.StringFixed(6), source.Currency, "true"})
		}
	}
	require.ElementsMatch(t, want, w.rows(`
		select period, source, billed_amount::decimal(20, 6), billed_currency, abs(billed_amount * rate - lines) <= 0.005
		from gold.reconciliation
		join (select period, source, sum(amount) as lines from gold.chargeback group by all) using (period, source)`))
	require.Equal(t, [][]string{{fmt.Sprint(summary.Statements)}}, w.rows("select sum(statements) from gold.source_freshness"))
}
