package workload

import (
	"bufio"
	"container/heap"
	"errors"
	"math"
	"os"
	"time"
)

// A stream writes rows to a folder of files in their order of arrival. It holds
// only the rows still under way, so its memory does not grow with the data.
type stream[T any] struct {
	dir       string
	fileCount int
	suffix    string
	header    []byte
	appendRow func(T, []byte) []byte

	files    []*os.File
	writers  []*bufio.Writer
	underWay arrivals[T]
}

func newStream[T any](dir string, files int, appendRow func(T, []byte) []byte) *stream[T] {
	return &stream[T]{dir: dir, fileCount: files, appendRow: appendRow}
}

func (s *stream[T]) open() error {
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return err
	}
	for i := range s.fileCount {
		f, err := os.Create(partPath(s.dir, i, s.suffix))
		if err != nil {
			return err
		}
		s.files = append(s.files, f)
		s.writers = append(s.writers, bufio.NewWriterSize(f, 256<<10))
		if _, err := s.writers[i].Write(s.header); err != nil {
			return err
		}
	}
	return nil
}

// add schedules a row to arrive in the given file, no earlier than the last writeUntil.
func (s *stream[T]) add(row T, file int, at time.Duration) {
	heap.Push(&s.underWay, &arrival[T]{row, file, at})
}

// writeUntil writes the rows that have arrived by now.
func (s *stream[T]) writeUntil(now time.Duration) error {
	for len(s.underWay) > 0 && s.underWay[0].at <= now {
		a := heap.Pop(&s.underWay).(*arrival[T])
		w := s.writers[a.file]
		if _, err := w.Write(s.appendRow(a.row, w.AvailableBuffer())); err != nil {
			return err
		}
	}
	return nil
}

// close writes the remaining rows and closes whichever files were opened.
func (s *stream[T]) close() error {
	err := s.writeUntil(math.MaxInt64)
	for i, f := range s.files {
		err = errors.Join(err, s.writers[i].Flush(), f.Close())
	}
	return err
}

type arrival[T any] struct {
	row  T
	file int
	at   time.Duration
}

// arrivals is a heap with the earliest on top.
type arrivals[T any] []*arrival[T]

func (h arrivals[T]) Len() int           { return len(h) }
func (h arrivals[T]) Less(i, j int) bool { return h[i].at < h[j].at }
func (h arrivals[T]) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *arrivals[T]) Push(a any)        { *h = append(*h, a.(*arrival[T])) }

func (h *arrivals[T]) Pop() any {
	last := len(*h) - 1
	a := (*h)[last]
	*h = (*h)[:last]
	return a
}
