package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// File is one file of a corpus. encoding/json reads a []byte from base64.
type File struct {
	Path    string `json:"path"`
	Content []byte `json:"base64"`
}

// Digest hashes the files in the order of their paths' bytes, which is how Go compares strings.
func Digest(files []File) string {
	files = slices.Clone(files)
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%s\x00%s\x00", file.Path, file.Content)
	}
	return hex.EncodeToString(hash.Sum(nil))
}
