package parser

import "stsql/internal/diag"

// lowerer turns TiDB's tree of a draft into ours. It must visit nodes in the order of the text,
// because that is the order of the notes. Like the parser, it keeps its first error.
type lowerer struct {
	notes []note
	next  int
	depth int
	err   *diag.Error
}

// take returns the next note, which must be a T. It reports false after any error.
func take[T any](l *lowerer) (value T, ok bool) {
	if l.err == nil && l.next < len(l.notes) {
		value, ok = l.notes[l.next].value.(T)
	}
	if ok {
		l.next++
	} else {
		l.unknown()
	}
	return value, ok
}

func (l *lowerer) pos() diag.Pos { return l.notes[min(l.next, len(l.notes)-1)].pos }

// unknown refuses a tree that is not what the draft was meant to give, rather than guess.
func (l *lowerer) unknown() {
	if l.err == nil {
		l.err = diag.At(l.pos(), "this form of SQL is not supported").
			Hintf("stsql should have said why; please report it with the statement")
	}
}

// enter goes one level down, unless that is too deep. Each success is paired with leave.
func (l *lowerer) enter() bool {
	if l.err == nil && l.depth == maxDepth {
		l.err = errTooDeep(l.pos())
	}
	if l.err != nil {
		return false
	}
	l.depth++
	return true
}

func (l *lowerer) leave() { l.depth-- }
