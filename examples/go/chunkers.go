package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A3S Code's limits.
const (
	minSize   = 4
	maxWindow = 65536
	maxLines  = 80
	maxChunks = 128
)

// Range is a chunk's start and end, in bytes.
type Range [2]int

type Chunker func(text string, size, overlap int) ([]Range, error)

var chunkers = map[string]Chunker{
	"lines":     lines,
	"fixed":     windows(),
	"recursive": windows("\n\n", "\n", ". ", "。", " "),
}

// Split runs a chunker within the limits that all three share.
func Split(chunker Chunker, text string, size, overlap int) ([]Range, error) {
	if size < minSize {
		return nil, fmt.Errorf("the size must be at least %d", minSize)
	}
	ranges, err := chunker(text, size, overlap)
	if len(ranges) > maxChunks {
		return nil, fmt.Errorf("the text needs more than %d chunks", maxChunks)
	}
	return ranges, err
}

func lines(text string, size, _ int) ([]Range, error) {
	ranges := []Range{} // a nil slice would be sent as null
	start, at, count := 0, 0, 0
	for _, line := range strings.SplitAfter(text, "\n") {
		next := at + len(line)
		if count == maxLines || (count > 0 && next-start > size) {
			ranges = append(ranges, Range{start, at})
			start, count = at, 0
		}
		if len(line) <= size {
			count++
		}
		for count == 0 && start < next {
			end := boundaryUpTo(text[:next], start+size)
			ranges = append(ranges, Range{start, end})
			start = end
		}
		at = next
	}
	if start < len(text) {
		ranges = append(ranges, Range{start, len(text)})
	}
	return ranges, nil
}

func windows(separators ...string) Chunker {
	return func(text string, size, overlap int) ([]Range, error) {
		if size > maxWindow {
			return nil, fmt.Errorf("the size must be at most %d", maxWindow)
		}
		if overlap < 0 || overlap >= size {
			return nil, errors.New("the overlap must be from 0 to below the size")
		}
		ranges := []Range{}
		for start, covered := 0, 0; covered < len(text); {
			end := boundaryUpTo(text, start+size)
			if end < len(text) {
				end = start + pulledBack(text[start:end], separators, max(size/2, overlap+1))
			}
			if end <= covered {
				return nil, errors.New("the window does not advance; use a smaller overlap")
			}
			ranges = append(ranges, Range{start, end})
			start, covered = boundaryFrom(text, max(end-overlap, start+1)), end
		}
		return ranges, nil
	}
}

func pulledBack(window string, separators []string, shortest int) int {
	for _, separator := range separators {
		if at := strings.LastIndex(window, separator); at >= 0 && at+len(separator) >= shortest {
			return at + len(separator)
		}
	}
	return len(window)
}

func boundaryUpTo(text string, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return min(at, len(text))
}

func boundaryFrom(text string, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return at
}
