package policy

import (
	"archive/tar"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
)

// Bundle is the files of an OPA bundle, by name.
type Bundle map[string]string

// Bundle holds the Rego, its tests, the data, and a manifest whose revision follows from them.
func (d *Data) Bundle() (Bundle, error) {
	data, err := json.MarshalIndent(map[string]any{"contracts": d}, "", "  ")
	bundle := Bundle(sources())
	bundle["data.json"] = string(data) + "\n"
	revision := sha256.Sum256(fmt.Append(nil, bundle)) // Maps print in the order of their keys.
	bundle[".manifest"] = fmt.Sprintf(
		`{"revision": "%x", "rego_version": 1, "roots": ["contracts", "polaris", "tributary", "trino", "trino_test"]}`+"\n", revision[:12])
	return bundle, err
}

// Pack writes the gzipped tar file that OPA loads. The same files give the same bytes.
func (b Bundle) Pack(out io.Writer) error {
	zipped := gzip.NewWriter(out)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(b)) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(b[name]))}); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, b[name]); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}
