package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Pair reads the two sides of a diff. Each is a path, a git REF:PATH, or a REF alone, which
// takes the path of the other side, or else the current folder.
func Pair(ctx context.Context, older, newer string) (sides [2][]File, err error) {
	var refs, paths [2]string
	for i, argument := range []string{older, newer} {
		if _, err := os.Stat(argument); err == nil {
			paths[i] = argument
		} else {
			refs[i], paths[i], _ = strings.Cut(argument, ":")
		}
	}
	for i, argument := range []string{older, newer} {
		if refs[i] == "" {
			sides[i], err = Read(argument)
		} else if sides[i], err = readRef(ctx, refs[i], cmp.Or(paths[i], paths[1-i], ".")); errors.Is(err, fs.ErrNotExist) && paths[i] == "" {
			err = nil // The other side added or removed it.
		} else if err != nil {
			err = fmt.Errorf("%s is no file or folder, and git can't read it: %w", argument, err)
		}
		if err != nil {
			return sides, err
		}
	}
	return sides, nil
}

func git(ctx context.Context, dir, input string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-C", dir}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(strings.TrimPrefix(strings.TrimSpace(string(failed.Stderr)), "fatal: "))
	}
	return out, err
}

// readRef looks for the path from the current folder, and then from the repository's root as git does.
func readRef(ctx context.Context, ref, path string) ([]File, error) {
	path = filepath.Clean(path)
	dir := path
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
	}
	rest, err := filepath.Rel(dir, path)
	if err != nil {
		return nil, err
	}
	listing, err := git(ctx, dir, "", "ls-tree", "-r", "-z", "--end-of-options", ref, rest)
	if err == nil && len(listing) == 0 && filepath.IsLocal(path) && path != "." {
		rest = path
		listing, err = git(ctx, dir, "", "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", ref, rest)
	}
	if err != nil {
		return nil, err
	} else if len(listing) == 0 {
		return nil, fmt.Errorf("%s in %s: %w", path, ref, fs.ErrNotExist)
	}
	var (
		listed  []File
		objects strings.Builder
	)
	for entry := range strings.SplitSeq(strings.TrimSuffix(string(listing), "\x00"), "\x00") {
		about, name, _ := strings.Cut(entry, "\t")
		file := File{Path: path}
		if name != rest {
			file.Within = strings.TrimPrefix(name, rest+"/")
			file.Path = filepath.Join(path, file.Within)
		}
		// Modes 100644 and 100755 are files; the others are links and submodules.
		if strings.HasPrefix(about, "100") && (file.Within == "" || mayBeContract(file.Within)) {
			listed = append(listed, file)
			objects.WriteString(strings.Fields(about)[2] + "\n")
		}
	}
	blobs, err := git(ctx, dir, objects.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	return filled(listed, bufio.NewReader(bytes.NewReader(blobs)))
}

func filled(listed []File, blobs *bufio.Reader) (found []File, err error) {
	for _, file := range listed {
		var size int
		if _, err := fmt.Fscanln(blobs, &size); err != nil {
			return nil, fmt.Errorf("read %s: %w", file.Path, err)
		}
		blob := make([]byte, size+len("\n"))
		if _, err := io.ReadFull(blobs, blob); err != nil {
			return nil, err
		}
		if file.Content, err = text(bytes.NewReader(blob[:size])); err != nil {
			return nil, err
		}
		if file.Within == "" || file.isContract() {
			found = append(found, file)
		}
	}
	return found, nil
}
