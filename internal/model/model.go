// Package model reads the SQL models, orders them by their lineage, builds them
// and runs their checks.
package model

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// Store says where a model's rows live.
type Store string

// The stores. The last five are tables of the lake.
const (
	View    Store = "view"         // Worked out where it is used.
	Memory  Store = "memory"       // Kept until the run ends.
	Whole   Store = "whole"        // Replaced by each run.
	Append  Store = "append"       // Each run adds its rows.
	Periods Store = "periods"      // Replaced from the period that its scope gives.
	Open    Store = "open periods" // Replaced but for the closed periods, whose files never change.
	Log     Store = "log"          // Written by the pipeline, outside the models' order.
)

// The lakes that a model can belong to.
const (
	Region = "region"
	Group  = "group"
	both   = "both"
)

// Model is one SQL file.
type Model struct {
	Name     string
	Path     string
	Comment  string
	Lake     string
	Store    Store
	Scope    string // For Periods, the model whose `since` is the first to replace.
	Body     string // A query, or CREATE TABLE when Go computes the rows.
	Computed []string
	Meanings map[string]string
	Checks   []Check
}

// Check is a query for offending rows.
type Check struct {
	Name     string
	Claim    string
	Line     int
	Blocking bool
	Query    string
	// Key marks a check of the header, whose query has %s for the rows to check.
	Key bool
}

// Load reads the models of one kind of lake.
func Load(files fs.FS, lake string) ([]*Model, error) {
	paths, err := fs.Glob(files, "*/*.sql")
	var models []*Model
	for _, path := range paths {
		text, err := fs.ReadFile(files, path)
		if err != nil {
			return nil, err
		}
		m, err := parse(path, string(text))
		if err != nil {
			return nil, err
		}
		if m.Lake == lake || m.Lake == both {
			models = append(models, m)
		}
	}
	return models, err
}

var (
	setting   = regexp.MustCompile(`^-- (lake|store|grain|not null|computed from): (.+)`)
	checkLine = regexp.MustCompile(`^-- (check|warn) (\w+): (.+)`)
)

func parse(path, text string) (*Model, error) {
	m := &Model{
		Name: strings.ReplaceAll(strings.TrimSuffix(path, ".sql"), "/", "."),
		Path: "sql/" + path, Lake: Region, Meanings: map[string]string{},
	}
	into, number := &m.Body, 0
	for line := range strings.Lines(text) {
		number++
		isComment := strings.HasPrefix(line, "-- ")
		switch {
		case isComment && checkLine.MatchString(line):
			parts := checkLine.FindStringSubmatch(line)
			m.Checks = append(m.Checks, Check{Name: parts[2], Claim: parts[3], Line: number, Blocking: parts[1] == "check"})
			into = &m.Checks[len(m.Checks)-1].Query
		case isComment && m.Body == "":
			m.readHeader(line, number)
		default:
			m.readMeaning(line)
			*into += strings.TrimSuffix(strings.TrimRight(line, "\n"), ";") + "\n"
		}
	}
	switch m.Store {
	case View, Memory, Whole, Append, Periods, Open, Log:
		return m, nil
	default:
		return nil, fmt.Errorf("%s: unknown store %q", m.Path, m.Store)
	}
}

func (m *Model) readHeader(line string, number int) {
	parts := setting.FindStringSubmatch(line)
	if parts == nil {
		m.Comment = strings.TrimSpace(m.Comment + " " + strings.TrimPrefix(line, "-- "))
		return
	}
	check := Check{Line: number, Blocking: true, Key: true}
	switch value := parts[2]; parts[1] {
	case "lake":
		m.Lake = value
	case "store":
		store, scope, _ := strings.Cut(value, " since ")
		m.Store, m.Scope = Store(store), scope
	case "computed from":
		m.Computed = strings.Split(value, ", ")
	case "grain":
		check.Name, check.Claim = "grain", "one row per "+value
		check.Query = "select " + value + ", count(*) as copies from %s group by " + value + " having count(*) > 1"
		m.Checks = append(m.Checks, check)
	case "not null":
		check.Name, check.Claim = "not_null", "every row has "+value
		check.Query = "select " + value + " from %s where " + strings.ReplaceAll(value, ",", " is null or") + " is null"
		m.Checks = append(m.Checks, check)
	}
}

// readMeaning takes the comment after a column as its description.
func (m *Model) readMeaning(line string) {
	code, meaning, _ := strings.Cut(line, " -- ")
	words := strings.FieldsFunc(code, func(r rune) bool { return r == ' ' || r == ',' || r == '.' })
	if meaning == "" || len(words) == 0 {
		return
	}
	column := words[len(words)-1]
	if m.Computed != nil {
		column = words[0]
	}
	m.Meanings[column] = strings.TrimSpace(meaning)
}
