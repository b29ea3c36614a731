package diag

// Kind sorts errors for programs that must tell them apart. Its values are those of SQLSTATE.
type Kind string

// The kinds of error. One with no kind is some other mistake in a statement or its data.
const (
	Syntax          Kind = "42601"
	Unsupported     Kind = "0A000"
	UnknownObject   Kind = "42P01"
	UnknownColumn   Kind = "42703"
	UnknownFunction Kind = "42883"
	UnknownName     Kind = "42704"
	Ambiguous       Kind = "42702"
	Exists          Kind = "42P07"
	InUse           Kind = "2BP01"
	WrongType       Kind = "42804"
	NoValue         Kind = "42P02"
	BadRow          Kind = "22000"
	BadText         Kind = "22P02"
	OutOfRange      Kind = "22003"
	BadSetting      Kind = "22023"
	NullKey         Kind = "23502"
	Forbidden       Kind = "42501"
	OutOfMemory     Kind = "53200"
	Changed         Kind = "40001"
	Internal        Kind = "XX000"
)

// OfKind sets the kind and returns e.
func (e *Error) OfKind(kind Kind) *Error {
	e.Kind = kind
	return e
}

// Classify gives err a kind unless it has one. It returns nil for nil.
func Classify(err error, kind Kind) error {
	if err == nil || From(err).Kind != "" {
		return err
	}
	return From(err).OfKind(kind)
}
