package standin

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Schemas are OpenMetadata's JSON schemas. Servers may share them.
type Schemas struct {
	mutex    sync.Mutex
	compiler *jsonschema.Compiler
}

const schemaRoot = "file:///schemas/"

// LoadSchemas reads a copy of OpenMetadata's schema folder.
func LoadSchemas(dir string) (*Schemas, error) {
	compiler, files := jsonschema.NewCompiler(), os.DirFS(dir)
	compiler.AssertFormat()
	compiler.UseRegexpEngine(compileJavaPattern)
	return &Schemas{compiler: compiler}, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".json" {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		var schema Object
		if err := json.Unmarshal(content, &schema); err != nil {
			return err
		}
		delete(schema, "$id") // Some disagree with their path, which references follow.
		return compiler.AddResource(schemaRoot+name, schema)
	})
}

// javaPattern may look ahead, which Go's own patterns can't.
type javaPattern struct{ *regexp2.Regexp }

func (p javaPattern) MatchString(text string) bool {
	matched, err := p.Regexp.MatchString(text)
	return err == nil && matched
}

func compileJavaPattern(pattern string) (jsonschema.Regexp, error) {
	compiled, err := regexp2.Compile(strings.TrimPrefix(pattern, "(?U)"), regexp2.None)
	return javaPattern{compiled}, err
}

func (s *Schemas) validate(name string, value any) error {
	s.mutex.Lock()
	schema, err := s.compiler.Compile(schemaRoot + name) // It remembers what it has compiled.
	s.mutex.Unlock()
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func (s *Server) validate(schema string, value any) {
	if s.Schemas == nil || schema == "" {
		return
	}
	if err := s.Schemas.validate(schema, value); err != nil {
		s.invalid = append(s.invalid, err.Error())
		expect(false, "%v", err)
	}
}
