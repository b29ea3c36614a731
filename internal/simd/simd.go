// Package simd searches text 32 bytes at a time. It is not part of stsql's public API.
//
// Each search is written twice: in AVX2 assembly, which is chosen at run time where the processor
// has it, and in portable Go. The two give the same results, and are fuzzed against each other.
// The build tag purego leaves the assembly out.
package simd

// Span is where a value's text lies in a buffer.
type Span struct{ Start, End int32 }

// vectorSize is how many bytes are looked at at once.
const vectorSize = 32
