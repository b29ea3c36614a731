package expr

import "stsql/internal/column"

const processingTime = "proctime"

// ProcessingTime returns the time at which a row is processed. It is the one call with no
// arguments that is not folded into a constant.
func ProcessingTime(env Env) Expr {
	return newCall(Function{Name: processingTime, Result: column.Timestamp, NewKernel: Stateless(func(f *Frame) {
		now := env.Now
		if env.StepTime != nil {
			now = env.StepTime.Load()
		}
		for row := range f.Out.Ints {
			f.Out.Ints[row] = now
		}
	})}, nil)
}

// IsProcessingTime reports whether e is just ProcessingTime.
func IsProcessingTime(e Expr) bool {
	call, ok := e.(*Call)
	return ok && call.Name == processingTime
}

// ReadsClock reports whether e may give another value for the same row at another time.
func ReadsClock(e Expr) (reads bool) {
	Walk(e, func(part Expr) { reads = reads || IsProcessingTime(part) })
	return reads
}
