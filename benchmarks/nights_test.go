package benchmarks

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/fixtures"
	"tributary/internal/config"
	"tributary/internal/pipeline"
)

// replay hands a workspace its exports a day at a time.
type replay struct {
	*testing.B
	workspace *config.Config
	held      string
	byDay     map[string][]string
	day       time.Time // The last one that was handed over.
}

var dayInName = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

func newReplay(b *testing.B, days, statementsADay int) *replay {
	dir := b.TempDir()
	_, err := fixtures.Write(b.Context(), dir, fixtures.Options{Statements: days * statementsADay, Seed: 3, End: lastDay, Days: days, DailyFiles: true})
	require.NoError(b, err)
	r := &replay{B: b, held: filepath.Join(dir, "held"), byDay: map[string][]string{}, day: lastDay.AddDate(0, 0, -days)}
	r.workspace, err = config.Load(filepath.Join(dir, config.FileName))
	require.NoError(b, err)
	require.NoError(b, os.Rename(r.workspace.Path("exports"), r.held))
	for _, file := range filesIn(b, r.held) {
		day := dayInName.FindString(filepath.Base(file))
		r.byDay[day] = append(r.byDay[day], file)
	}
	r.release("")
	return r
}

func filesIn(b *testing.B, dir string) (files []string) {
	require.NoError(b, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	}))
	return files
}

func (r *replay) release(day string) {
	for _, file := range r.byDay[day] {
		target := r.workspace.Path(filepath.Join("exports", file))
		require.NoError(r, os.MkdirAll(filepath.Dir(target), 0o700))
		require.NoError(r, os.Rename(filepath.Join(r.held, file), target))
	}
}

// night runs after so many more days have come, and returns its seconds.
func (r *replay) night(days int) float64 {
	for range days {
		r.day = r.day.AddDate(0, 0, 1)
		r.release(r.day.Format(time.DateOnly))
	}
	return measure(r.B, r.workspace, r.day).seconds["run"]
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkNights runs 400 nights in a row, and closes each month on the fifth of the next.
// The tenth night and the last are each the median of five.
func BenchmarkNights(b *testing.B) {
	const nights, headStart = 400, 7 // A source's first export must be there for the first run.
	for b.Loop() {
		r := newReplay(b, nights+headStart, 200)
		seconds, files := []float64{r.night(headStart + 1)}, map[bool]int{}
		for n := 2; n <= nights; n++ {
			seconds = append(seconds, r.night(1))
			if r.day.Day() == 5 {
				_, err := pipeline.Close(b.Context(), r.workspace, r.day.AddDate(0, -1, 0).Format("2006-01"), true, pipeline.Options{AsOf: r.day, Observer: newMeter()})
				require.NoError(b, err)
			}
			count := len(filesIn(b, r.workspace.Path(r.workspace.Lake)))
			files[n > nights/2] = max(files[n > nights/2], count)
			if n%10 == 0 {
				fmt.Printf("night %3d: %.2f s, %d files\n", n, median(seconds[n-5:]), count)
			}
		}
		b.ReportMetric(median(seconds[7:12]), "tenth-s")
		b.ReportMetric(median(seconds[nights-5:])/median(seconds[7:12]), "last/tenth")
		b.ReportMetric(float64(files[false]), "files-by-200")
		b.ReportMetric(float64(files[true]), "files-by-400")
	}
}
