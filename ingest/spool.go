package ingest

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"os"
)

// spool holds a fetch on disk, cut into slices, until all of it has come.
type spool struct {
	dir    string
	slices map[string]*spooled
}

type spooled struct {
	file   *os.File
	writer *bufio.Writer
	rows   int64
	sum    big.Int // Of the rows' hashes, since an engine gives them in any order.
}

func (s *spool) add(slice, row string) error {
	part := s.slices[slice]
	if part == nil {
		file, err := os.CreateTemp(s.dir, "fetch-*.jsonl")
		if err != nil {
			return err
		}
		part = &spooled{file: file, writer: bufio.NewWriter(file)}
		s.slices[slice] = part
	}
	hash := sha256.Sum256([]byte(row))
	part.sum.Add(&part.sum, new(big.Int).SetBytes(hash[:]))
	part.rows++
	_, err := fmt.Fprintln(part.writer, row)
	return err
}

// flush ends the writing.
func (s *spool) flush() (err error) {
	for _, part := range s.slices {
		err = errors.Join(err, part.writer.Flush(), part.file.Close())
	}
	return err
}

func (s *spool) remove() {
	for _, part := range s.slices {
		// The lake empties the folder in any case.
		_, _ = part.file.Close(), os.Remove(part.file.Name())
	}
	clear(s.slices)
}

func (p *spooled) hash() string { return fmt.Sprintf("%x", sha256.Sum256(p.sum.Bytes())) }
