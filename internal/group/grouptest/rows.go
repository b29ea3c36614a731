// Package grouptest helps to check two-phase aggregations against a naive evaluation.
package grouptest

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"stsql/internal/aggregate"
	"stsql/internal/column"
)

// Row is a row of input. A Key or a Value of 0 is NULL.
type Row struct{ Key, Value, Time, Arrival, Weight int64 }

// The columns of a batch of rows. The value comes in three types.
const (
	Key = iota
	Time
	Arrival
	Whole
	Double
	Text
	Columns
)

// Batch returns rows as columns. It has weights only if one is negative.
func Batch(rows []Row) *column.Batch {
	b := column.NewBatch([]column.Type{column.BigInt, column.Timestamp, column.Timestamp, column.BigInt, column.Double, column.Varchar})
	for i, r := range rows {
		for c, n := range []int64{Key: r.Key, Time: r.Time, Arrival: r.Arrival, Whole: r.Value} {
			b.Columns[c].Ints = append(b.Columns[c].Ints, n)
		}
		b.Columns[Double].Floats = append(b.Columns[Double].Floats, float64(r.Value))
		b.Columns[Text].AppendText([]byte(Cell(r.Value)))
		if r.Key == 0 {
			b.Columns[Key].SetNull(i)
		}
		for c := Whole; c < Columns && r.Value == 0; c++ {
			b.Columns[c].SetNull(i)
		}
		b.Weights = append(b.Weights, r.Weight)
	}
	if b.Rows = len(rows); !slices.Contains(b.Weights, -1) {
		b.Weights = nil
	}
	return b
}

// Cell returns a key or a value as it is shown.
func Cell(n int64) string {
	if n == 0 {
		return "NULL"
	}
	return strconv.FormatInt(n, 10)
}

// Call is an aggregate of the value.
type Call struct {
	Name     string
	Arg      int
	Distinct bool
}

// Calls is the aggregates of a query.
type Calls []Call

// RandomCalls returns up to three calls.
func RandomCalls(random *rand.Rand) Calls {
	calls := make(Calls, random.IntN(4))
	for i := range calls {
		names := []string{"avg", "count", "max", "min", "sum"}
		c := Call{names[random.IntN(len(names))], Whole + random.IntN(3), random.IntN(3) == 0}
		if c.Arg == Text && (c.Name == "sum" || c.Name == "avg") {
			c = Call{Name: "count", Arg: -1}
		}
		calls[i] = c
	}
	return calls
}

// Resolve returns each call's function and the column of its argument.
func (calls Calls) Resolve() (functions []aggregate.Function, args []int) {
	types := Batch(nil).Types()
	for _, c := range calls {
		fn, err := aggregate.Resolve(c.Name, types[max(c.Arg, 0)], c.Distinct)
		if err != nil {
			panic(err)
		}
		functions, args = append(functions, fn), append(args, c.Arg)
	}
	return functions, args
}

// Line returns the row of output that starts with some cells and aggregates rows.
func (calls Calls) Line(rows []Row, cells ...string) string {
	for _, c := range calls {
		cells = append(cells, c.of(rows))
	}
	return strings.Join(cells, "|")
}

func (c Call) of(rows []Row) string {
	var values []int64
	var sum int64
	for _, r := range rows {
		if (r.Value != 0 || c.Arg < 0) && (!c.Distinct || !slices.Contains(values, r.Value)) {
			values, sum = append(values, r.Value), sum+r.Value
		}
	}
	if slices.Sort(values); c.Arg == Text {
		slices.SortFunc(values, func(a, b int64) int { return strings.Compare(Cell(a), Cell(b)) })
	}
	switch {
	case c.Name == "count":
		return strconv.Itoa(len(values))
	case len(values) == 0:
		return "NULL"
	case c.Name == "min":
		return Cell(values[0])
	case c.Name == "max":
		return Cell(values[len(values)-1])
	case c.Name == "avg":
		return strconv.FormatFloat(float64(sum)/float64(len(values)), 'f', -1, 64)
	}
	return strconv.FormatInt(sum, 10)
}

// Stream makes disordered rows, and takes some back.
type Stream struct {
	Random   *rand.Rand
	Retracts bool
	// Rows is the table that the changes so far add up to.
	Rows []Row
	// Watermark is what can be promised after them.
	Watermark int64
}

// Step returns some changes in a random order, and then moves the watermark.
func (s *Stream) Step() []Row {
	var changes []Row
	random := s.Random
	for range random.IntN(3) * random.IntN(8) {
		r := Row{Key: random.Int64N(5), Value: random.Int64N(12), Arrival: s.Watermark + random.Int64N(4)*random.Int64N(6), Weight: 1}
		r.Time = r.Arrival + random.Int64N(40) - 20
		s.Rows, changes = append(s.Rows, r), append(changes, r)
	}
	if s.Retracts {
		share := random.Float64() * random.Float64() * 1.5
		changes = append(changes, s.TakeBack(func(Row) bool { return random.Float64() < share })...)
	}
	random.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	if s.Watermark += random.Int64N(4); random.IntN(15) == 0 {
		s.Watermark += random.Int64N(60)
	}
	return changes
}

// TakeBack returns retractions of the chosen ones among the rows that the watermark lets it take back.
func (s *Stream) TakeBack(chosen func(Row) bool) (changes []Row) {
	s.Rows = slices.DeleteFunc(s.Rows, func(r Row) bool {
		taken := max(r.Time, r.Arrival) >= s.Watermark && chosen(r)
		if r.Weight = -1; taken {
			changes = append(changes, r)
		}
		return taken
	})
	return changes
}
