package group

import (
	"stsql/internal/aggregate"
	"stsql/internal/column"
)

// accumulators is the state of each function of a Spec, for groups numbered from 0.
type accumulators []aggregate.Accumulator

func newAccumulators(spec Spec) accumulators {
	all := make(accumulators, len(spec.Functions))
	for i := range all {
		all[i] = spec.Function(i).New()
	}
	return all
}

func (all accumulators) grow(groups int) {
	for _, a := range all {
		a.Grow(groups)
	}
}

func (all accumulators) merge(groups []int32, partials *column.Batch, shape Spec) {
	for i, a := range all {
		a.Merge(groups, shape.StateOf(partials, i), 1)
	}
}

func (all accumulators) export(groups []int32, partials *column.Batch, shape Spec) {
	for i, a := range all {
		a.Export(groups, shape.StateOf(partials, i))
	}
}

func (all accumulators) finish(groups []int32, out []*column.Vector) []column.Fault {
	var faults []column.Fault
	for i, a := range all {
		faults = append(faults, a.Finish(groups, out[i])...)
	}
	return column.FirstFaults(faults)
}

func (all accumulators) bytes() int {
	size := 0
	for _, a := range all {
		size += a.Bytes()
	}
	return size
}

// isWasteful reports whether it is time to copy the live groups, and so free the dead ones. Most
// must be dead. A few groups can hold most of the bytes, so the copy must also have been paid for:
// by that many deaths, or by growth since the last copy, which had compactBytes.
func isWasteful(live, dead, bytes, compactBytes int) bool {
	const bytesPerDeath = 1024
	return dead > 0 && dead >= live && (live == 0 || dead*bytesPerDeath >= bytes || bytes >= 2*compactBytes)
}
