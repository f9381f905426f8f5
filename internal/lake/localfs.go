package lake

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	icebergio "github.com/apache/iceberg-go/io"
)

// rootProperty tells a catalog's file system which folder the catalog is in now.
const rootProperty = "tributary.root"

func init() {
	icebergio.Unregister("file")
	icebergio.Register("file", func(_ context.Context, _ *url.URL, properties map[string]string) (icebergio.IO, error) {
		if root := properties[rootProperty]; root != "" {
			return rootedFS{root: root}, nil
		}
		return icebergio.LocalFS{}, nil
	})
}

// location escapes only what would stop a URL from parsing, because PyIceberg
// and DuckDB take the rest of a file:// path as it stands.
func location(path string) string {
	return "file://" + strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(filepath.ToSlash(path))
}

func trimmed(location string) string { return strings.TrimRight(location, "/") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// HasPlainPath reports whether other engines can follow the lake's paths. iceberg-go
// escapes spaces and letters outside ASCII in them, and PyIceberg doesn't decode that.
func (l *Lake) HasPlainPath() bool {
	return l.place.Remote != nil || (&url.URL{Path: l.dir}).EscapedPath() == l.dir
}

// rooted finds a table's file under root. Iceberg records absolute paths, so a
// copied lake would otherwise read and write its original. Every path ends in
// NAMESPACE/TABLE/{data,metadata}/FILE.
func rooted(root, recorded string) string {
	parts := strings.Split(filepath.ToSlash(recorded), "/")
	return filepath.Join(append([]string{root}, parts[max(0, len(parts)-4):]...)...)
}

type rootedFS struct {
	root  string
	local icebergio.LocalFS
}

func (r rootedFS) Open(name string) (icebergio.File, error) {
	return r.local.Open(rooted(r.root, name))
}

func (r rootedFS) Create(name string) (icebergio.FileWriter, error) {
	return r.local.Create(rooted(r.root, name))
}

func (r rootedFS) WriteFile(name string, content []byte) error {
	return r.local.WriteFile(rooted(r.root, name), content)
}

func (r rootedFS) Remove(name string) error { return r.local.Remove(rooted(r.root, name)) }
