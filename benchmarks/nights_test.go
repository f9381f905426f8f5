package benchmarks

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/fixtures"
	_ "tributary/internal/ballast" // As in the command.
	"tributary/internal/config"
	"tributary/internal/pipeline"
)

// replay hands a workspace its exports a day at a time.
type replay struct {
	*testing.B
	workspace  *config.Config
	held       string
	byDay      map[string][]string
	firstMonth string
	day        time.Time // The last one that was handed over.
}

var dayInName = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

func newReplay(b *testing.B, days, statementsADay int) *replay {
	dir := b.TempDir()
	_, err := fixtures.Write(b.Context(), dir, fixtures.Options{Statements: days * statementsADay, Seed: 3, End: lastDay, Days: days, DailyFiles: true})
	require.NoError(b, err)
	r := &replay{B: b, held: filepath.Join(dir, "held"), byDay: map[string][]string{}, day: lastDay.AddDate(0, 0, -days)}
	r.firstMonth = r.day.AddDate(0, 0, 1).Format("2006-01")
	r.workspace, err = config.Load(filepath.Join(dir, config.FileName))
	require.NoError(b, err)
	// One region, with a Snowflake and a BigQuery source, keeps 400 nights to a quarter of an hour.
	r.workspace.Sources, r.workspace.Catalogs = r.workspace.SourcesIn("uk"), nil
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

// night runs after so many more days have come, and returns its CPU seconds.
func (r *replay) night(days int) float64 {
	for range days {
		r.day = r.day.AddDate(0, 0, 1)
		r.release(r.day.Format(time.DateOnly))
	}
	before := cpuSeconds(r.B)
	_, err := pipeline.Run(r.Context(), r.workspace, pipeline.Options{AsOf: r.day, Observer: newMeter()})
	require.NoError(r, err)
	seconds := cpuSeconds(r.B) - before
	if month := r.day.AddDate(0, -1, 0).Format("2006-01"); r.day.Day() == 5 && month >= r.firstMonth {
		_, err := pipeline.Close(r.Context(), r.workspace, month, true, pipeline.Options{AsOf: r.day, Observer: newMeter()})
		require.NoError(r, err)
	}
	return seconds
}

func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// BenchmarkNights runs 400 nights in a row, and closes each month on the fifth of the next.
// Nights 8 to 12 are played in a second workspace, in turn with the last five, so that both meet the same machine.
func BenchmarkNights(b *testing.B) {
	const nights, headStart = 400, 3 // Each source's first export must be there for the first run.
	for b.Loop() {
		old, young := newReplay(b, nights+headStart, 200), newReplay(b, nights+headStart, 200)
		var late, early []float64
		old.night(headStart)
		young.night(headStart)
		for n := 1; n <= nights; n++ {
			late = append(late, old.night(1))
			if n > nights-12 {
				early = append(early, young.night(1))
			}
			if n%20 == 0 {
				fmt.Printf("night %3d: %.2f CPU s, %d files\n", n, median(late[n-5:]), len(filesIn(b, old.workspace.Path(old.workspace.Lake))))
			}
		}
		b.ReportMetric(median(early[7:]), "tenth-CPU-s")
		b.ReportMetric(median(late[nights-5:])/median(early[7:]), "last/tenth")
	}
}
