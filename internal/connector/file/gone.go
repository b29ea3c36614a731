package file

import (
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/diag"
)

// countGone notes how much of a lost file was seen but not read, and is in no copy either.
func (s *survey) countGone(original *tail) {
	if original.borrows {
		return
	}
	kept := max(original.passed, original.reached.Offset)
	for _, t := range s.tails {
		if kept >= original.content.Size {
			break
		}
		if t.phase != lost && t.name != original.origin {
			if copied, _ := t.mayCopy(original); copied {
				kept = max(kept, t.content.Size)
			}
		}
	}
	original.gone = max(original.content.Size-kept, 0)
}

// lastBlock returns the last block of a tail that has ended, which is nil unless rows were lost.
func (t *tail) lastBlock() connector.Block {
	if size := t.gone + max(t.until-t.passed, 0); size > 0 {
		return &goneBlock{scan: t.follower.scan, name: t.name, line: max(t.reached.Line, 1), size: size}
	}
	return nil
}

// goneBlock is one bad row that stands for rows which can no longer be read. An error would stop
// the job for good, whereas this leaves the choice to on_error.
type goneBlock struct {
	scan       *scan
	name       string
	line, size int64
}

func (b *goneBlock) Decode(out *column.Batch) []column.Fault {
	out.Rows = 1
	out.Origin = column.Origin{Split: b.name, Unit: "line", Lines: append(out.Origin.Lines[:0], b.line)}
	for _, v := range b.scan.fillOrigin(out, nil) {
		v.AppendNulls(1)
	}
	err := diag.Errorf("the file was deleted or overwritten with %s still unread", diag.Count(b.size, "byte")).
		Hintf("keep a rotated file beside the new one, uncompressed, until it has been read")
	return []column.Fault{{Row: 0, Err: err}}
}

func (*goneBlock) Record(int64) string { return "" }
func (*goneBlock) Release()            {}
