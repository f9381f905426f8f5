package report

import (
	"context"
	"fmt"
	"path"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// The files of a statement. The group's page lies above its folder, where it is seen first.
const (
	pageFile     = "index.html"
	workbookFile = "statement.xlsx"
	linesFile    = "lines.csv"
	parquetFile  = "lines.parquet"
	journalFile  = "journal.csv"
	focusFile    = "focus.csv"

	groupFolder = "group"
)

func brandFolder(brand string) string { return path.Join("brands", fileName(brand)) }

// Stage makes all of a period's files. None is in place until Commit.
func (f *Folder) Stage(ctx context.Context, p *Period) error {
	statements, err := p.statements()
	if err != nil {
		return err
	}
	f.periods[p.Name] = manifest{Figures: f.Figures}
	if p.IsClosed() { // Its folder is the same whichever run writes it.
		f.periods[p.Name] = manifest{ClosedAt: p.ClosedAt}
	}
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range statements {
		for name, render := range s.files() {
			work.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				content, err := render()
				if err != nil {
					return fmt.Errorf("make %s: %w", path.Join(p.Name, name), err)
				}
				return f.stage(p.Name, name, content)
			})
		}
	}
	return work.Wait()
}

// files returns what makes each file, by its path in the period's folder.
func (s *statement) files() map[string]func() ([]byte, error) {
	o, lines, journal := s.outline(), s.lineTable(), s.journalTable()
	folder, page := groupFolder, pageFile
	if !s.isGroup() {
		folder = brandFolder(s.brand)
		page = path.Join(folder, pageFile)
	}
	files := map[string]func() ([]byte, error){
		page:                            func() ([]byte, error) { return s.page(o) },
		path.Join(folder, workbookFile): func() ([]byte, error) { return s.workbook(o, lines, journal) },
		path.Join(folder, linesFile):    lines.csv,
		path.Join(folder, parquetFile):  lines.parquet,
		path.Join(folder, journalFile):  journal.csv,
		path.Join(folder, focusFile):    func() ([]byte, error) { return s.focusTable().csv() },
	}
	if !s.isGroup() {
		// The only CSV files at the top, so that together they give the total once.
		files[fileName(s.brand)+".csv"] = lines.csv
	}
	return files
}
