package sqltest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stsql/internal/diag"
)

// Find returns path if it is a file, or else the .sql files in and below it, outside hidden folders.
// Finding none is an error, so that a wrong path cannot pass for a clean run.
func Find(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, diag.Errorf("cannot read %s: %v", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	var files []string
	// The final separator makes the walk enter a symbolic link to a folder.
	root := path + string(filepath.Separator)
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".sql"):
			files = append(files, name)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		return nil, diag.Errorf("no .sql files in %s", path)
	}
	return files, err
}

// RunFile runs one file and, with Options.Update, rewrites it.
func RunFile(ctx context.Context, path string, options Options) (Result, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Result{}, err
	}
	result, err := Run(ctx, &diag.Source{Name: path, Text: string(text)}, filepath.Dir(path), options)
	if err != nil || result.Updated == "" {
		return result, err
	}
	if err := replaceFile(path, result.Updated); err != nil {
		return Result{}, fmt.Errorf("cannot update %s: %w", path, err)
	}
	return result, nil
}

// RunPaths runs what Find finds at each path, reports to w and returns the number of files that failed.
func RunPaths(ctx context.Context, w io.Writer, paths []string, options Options) (failed int, err error) {
	var files []string
	for _, path := range paths {
		found, err := Find(path)
		if err != nil {
			return 0, err
		}
		files = append(files, found...)
	}
	for _, file := range files {
		result, err := RunFile(ctx, file, options)
		if err != nil {
			return failed, err
		}
		status := "ok"
		if len(result.Failures) > 0 {
			status = "FAIL"
			failed++
		}
		if result.Updated != "" {
			file += " (updated)"
		}
		fmt.Fprintf(w, "%-4s %s\n", status, diag.Printable(file))
		for _, failure := range result.Failures {
			fmt.Fprintln(w, failure)
		}
	}
	fmt.Fprintf(w, "%d passed, %d failed\n", len(files)-failed, failed)
	return failed, nil
}
