package generator

import (
	"slices"
	"strings"

	"stsql/internal/column"
	"stsql/internal/diag"
)

// dataset is the rows that tell of one stage in the life of each order, or of one kind of event in Nexmark's market.
type dataset struct {
	name  string
	stage stage
	// places is set instead of stage for a dataset of the market.
	places *places
	fields []field
}

// field is a column and how its values are made.
type field struct {
	column.Field
	kind kind
	// digits is the most digits that a number has before the point.
	digits int
	// words are the values of a text, each as often as its share.
	words []string
	// One of number and text makes the values of the kind ofMarket.
	number func(m *market, event int64) int64
	text   func(m *market, b []byte, event int64) []byte
}

// kind says what a field holds. It also keeps the random draws of different fields apart.
type kind uint64

const (
	orderID kind = iota
	paymentID
	userID
	amount
	shop
	city
	method
	courier
	eventTime
	partitionNumber
	offset
	ofMarket
)

var (
	money      = column.Decimal(10, 2)
	orderField = number("order_id", column.BigInt, orderID, 19)
	timeField  = field{Field: column.Field{Name: "ts", Type: column.Timestamp}, kind: eventTime}

	hiddenFields = []field{number("_partition", column.Int, partitionNumber, 4), number("_offset", column.BigInt, offset, 19)}

	orderDatasets = []*dataset{
		{name: "orders", stage: placed, fields: []field{
			orderField,
			number("user_id", column.BigInt, userID, 6),
			text("shop", shop, []share{
				{"noodle-bar", 40}, {"bakery", 10}, {"pizzeria", 9}, {"grocer", 8}, {"sushi", 7}, {"taqueria", 6},
				{"pharmacy", 5}, {"coffee", 5}, {"florist", 4}, {"butcher", 3}, {"bookshop", 2}, {"toyshop", 1},
			}),
			text("city", city, []share{{"Berlin", 6}, {"Lisbon", 4}, {"Osaka", 3}, {"Nairobi", 3}, {"Toronto", 2}, {"Lima", 1}, {"Oslo", 1}}),
			number("amount", money, amount, 3),
			timeField,
		}},
		{name: "payments", stage: paid, fields: []field{
			number("payment_id", column.BigInt, paymentID, 19),
			orderField,
			text("method", method, []share{{"card", 11}, {"wallet", 6}, {"transfer", 2}, {"voucher", 1}}),
			number("paid", money, amount, 3),
			timeField,
		}},
		{name: "deliveries", stage: delivered, fields: []field{
			orderField,
			text("courier", courier, []share{{"ada", 3}, {"bo", 3}, {"chen", 3}, {"dev", 2}, {"eli", 2}, {"fatima", 2}, {"gus", 1}, {"hana", 1}}),
			timeField,
		}},
	}

	datasets = slices.Concat(orderDatasets, nexmarkDatasets)
)

func number(name string, t column.Type, k kind, digits int) field {
	return field{Field: column.Field{Name: name, Type: t}, kind: k, digits: digits}
}

type share struct {
	word  string
	times int
}

func text(name string, k kind, shares []share) field {
	f := field{Field: column.Field{Name: name, Type: column.Varchar}, kind: k}
	for _, s := range shares {
		f.words = append(f.words, slices.Repeat([]string{s.word}, s.times)...)
	}
	return f
}

func findDataset(name string) (*dataset, error) {
	var names []string
	for _, d := range datasets {
		if d.name == name {
			return d, nil
		}
		names = append(names, d.name)
	}
	return nil, diag.Errorf("unknown dataset %s", diag.Quote(name)).Hintf("the datasets are %s", diag.List(names)).Suggest(name, names)
}

// pace returns what the option rate counts, and its default.
func (d *dataset) pace() (unit string, rate float64) {
	if d.places != nil {
		return "events", marketRate
	}
	return "orders", 100
}

// find returns the one among fields that can fill the wanted column.
func (d *dataset) find(wanted column.Field, fields []field) (*field, error) {
	i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.Name, wanted.Name) })
	if i < 0 {
		names := column.Names(columnsOf(d.fields))
		return nil, diag.Errorf("the dataset %s has no column %s", d.name, wanted.Name).
			Hintf("its columns are %s", diag.List(names)).Suggest(wanted.Name, names)
	}
	f := &fields[i]
	if !f.fits(wanted.Type) {
		return nil, diag.Errorf("the column %s of the dataset %s cannot be given as %s", f.Name, d.name, wanted.Type).
			Hintf("declare it as %s, and convert it with CAST in a computed column or a query", f.Type)
	}
	return f, nil
}

// fits reports whether every value of f is one of type t too, so that no row can be bad.
func (f *field) fits(t column.Type) bool {
	if !f.Type.IsNumber() {
		return t == f.Type
	}
	return t == column.Double || t == column.Varchar || t.IsExact() && t.Scale >= f.Type.Scale && t.WholeDigits() >= f.digits
}

func columnsOf(fields []field) []column.Field {
	columns := make([]column.Field, len(fields))
	for i, f := range fields {
		columns[i] = f.Field
	}
	return columns
}
