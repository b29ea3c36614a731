package generator

import "stsql/internal/column"

var dateTimeField = field{Field: column.Field{Name: "dateTime", Type: column.Timestamp}, kind: eventTime}

// nexmarkDatasets have the columns of the benchmark's Flink edition.
var nexmarkDatasets = []*dataset{
	{name: "persons", places: &places{0, 1}, fields: []field{
		marketNumber("id", 19, (*market).personID),
		marketText("name", (*market).name),
		marketText("emailAddress", (*market).email),
		marketText("creditCard", (*market).creditCard),
		marketText("city", (*market).city),
		marketText("state", (*market).state),
		dateTimeField,
		marketText("extra", (*market).personExtra),
	}},
	{name: "auctions", places: &places{1, 1 + roundAuctions}, fields: []field{
		marketNumber("id", 19, (*market).auctionID),
		marketText("itemName", (*market).itemName),
		marketText("description", (*market).description),
		marketNumber("initialBid", 9, (*market).price),
		marketNumber("reserve", 9, (*market).reserve),
		dateTimeField,
		{Field: column.Field{Name: "expires", Type: column.Timestamp}, kind: ofMarket, number: (*market).expires},
		marketNumber("seller", 19, (*market).seller),
		marketNumber("category", 2, (*market).category),
		marketText("extra", (*market).auctionExtra),
	}},
	{name: "bids", places: &places{1 + roundAuctions, roundEvents}, fields: []field{
		marketNumber("auction", 19, (*market).auction),
		marketNumber("bidder", 19, (*market).bidder),
		marketNumber("price", 9, (*market).price),
		marketText("channel", (*market).channel),
		marketText("url", (*market).url),
		dateTimeField,
		marketText("extra", (*market).bidExtra),
	}},
}

func marketNumber(name string, digits int, value func(*market, int64) int64) field {
	return field{Field: column.Field{Name: name, Type: column.BigInt}, kind: ofMarket, digits: digits, number: value}
}

func marketText(name string, value func(*market, []byte, int64) []byte) field {
	return field{Field: column.Field{Name: name, Type: column.Varchar}, kind: ofMarket, text: value}
}

// derive turns the events in v.Ints into a field's numbers, or its finished texts.
func (m *market) derive(v *column.Vector, f *field) {
	if f.text == nil {
		for i, n := range v.Ints {
			v.Ints[i] = f.number(m, n-m.origin)
		}
		return
	}
	for _, n := range v.Ints {
		v.Bytes = f.text(m, v.Bytes, n-m.origin)
		v.EndText()
	}
	v.Ints = v.Ints[:0]
}
