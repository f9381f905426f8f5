package ingest

import (
	"bytes"
	"crypto/rand"
	"io"
	"path"
	"regexp"
	"time"
)

var receivedName = regexp.MustCompile(`^received-\d{8}T\d{6}Z-[A-Z2-7]{8}\.\w+$`)

// ReceivedName names a new file to which a receiver appends lines.
func ReceivedName(now time.Time, extension string) string {
	return "received-" + now.UTC().Format("20060102T150405Z") + "-" + rand.Text()[:8] + extension
}

// settledSize is how much of a file to read. A receiver's file counts up to its last
// line end: what follows is being written, or was torn by a kill and never acknowledged.
func settledSize(name string, file io.ReaderAt, size int64) (int64, error) {
	if !receivedName.MatchString(path.Base(name)) {
		return size, nil
	}
	for block := make([]byte, 64<<10); size > 0; size -= int64(len(block)) {
		block = block[:min(size, int64(len(block)))]
		start := size - int64(len(block))
		if _, err := file.ReadAt(block, start); err != nil {
			return 0, err
		}
		if end := bytes.LastIndexByte(block, '\n'); end >= 0 {
			return start + int64(end) + 1, nil
		}
	}
	return 0, nil
}
