package file

import (
	"bytes"
	"cmp"

	"stsql/internal/column"
	"stsql/internal/diag"
	"stsql/internal/format/csv"
	"stsql/internal/format/record"
)

// wholeLines returns the next bytes of a feed, at most limit, up to their last line end.
func wholeLines(f feed, limit int) (lines []byte, isAll bool, err error) {
	data, atEnd, err := f.look(limit)
	if end := bytes.LastIndexByte(data, '\n') + 1; !atEnd && end > 0 {
		return data[:end], len(data) < limit, err
	}
	return record.Terminate(bytes.Clone(data)), len(data) < limit, err
}

// sniff tells the dialect of delimited text.
func (r *reader) sniff() (csv.Dialect, error) {
	given := r.options.given
	if given.Delimiter == 0 && r.format == tsvFormat {
		given.Delimiter = '\t'
	}
	if given.Columns, given.AreInferred = r.columns.fields, r.columns.inferred; r.isOurs() {
		given.SkipIsGiven, given.HasHeader, given.KeepsEmptyRows = true, !given.NoHeader, true
		given.Delimiter, given.Decimal = cmp.Or(given.Delimiter, ','), '.'
	}
	const enoughLines = 20
	head, isAll, err := wholeLines(r.feed, firstBlockSize)
	if err == nil && !isAll && bytes.Count(head, []byte{'\n'}) < enoughLines+given.Skip {
		head, _, err = wholeLines(r.feed, sampleBytes)
	}
	d, doubts := csv.Sniff(head, given)
	r.doubts = doubts
	return d, err
}

// readHeader passes what lies above the first row, and learns the fields.
func (r *reader) readHeader(d csv.Dialect) error {
	for r.cutter = (&record.LineCutter{}); r.line <= int64(d.Skip); {
		data, lines, last, err := r.cut(d.Skip + 1 - int(r.line))
		if err != nil {
			return err
		}
		if r.pass(data, lines); last {
			break
		}
	}
	r.header = &csv.Header{Dialect: d}
	if r.resetCutter(); r.options.given.NoHeader && r.columns.fields != nil {
		r.header.Names = column.Names(r.columns.fields)
		return nil
	}
	for {
		data, lines, last, err := r.cut(1)
		if err != nil {
			return err
		}
		if *r.header, err = csv.ReadHeader(data, d); err != nil {
			return r.locate(err, r.line)
		}
		found := len(r.header.Names) > 0
		if !d.NoHeader || !found {
			r.pass(data, lines)
		}
		if found || last {
			return nil
		}
	}
}

func (r *reader) pass(data []byte, lines int) {
	r.feed.take(len(data)).release()
	r.line += int64(lines)
}

// survey tells the spelling of numbers and dates from the first rows or, if those leave it open, from a whole sample.
func (r *reader) survey() error {
	declared := r.columns.fields
	if r.columns.inferred {
		declared = nil
	}
	var survey csv.Survey
	for _, limit := range []int{firstBlockSize, sampleBytes} {
		records, isAll, err := wholeLines(r.feed, limit)
		if err != nil {
			return err
		}
		if survey = r.header.Survey(records, declared); isAll || !survey.IsOpen {
			break
		}
	}
	if survey.Grouped != "" {
		r.notices.Addf("the point in '%s' in %s is taken to mark thousands, since another column seems to have decimal commas; the option decimal_separator settles it", survey.Grouped, quoteName(r.name))
	} else if survey.Spelling.Decimal == r.header.Delimiter && r.header.Decimal == 0 && r.columns.inferred {
		r.notices.Addf("values such as \"1,5\" in %s are read as numbers with a decimal comma; if they are lists, set the option decimal_separator to '.'", quoteName(r.name))
	}
	if r.header.Spelling, r.isSurveyed = survey.Spelling, true; r.options.epochUnit == nil && len(survey.Serials) > 0 {
		r.notices.Addf("%s of %s is read as seconds since 1970; if it counts days as spreadsheets do, set the option timestamp_unit to 'spreadsheet'",
			diag.List(survey.Serials), quoteName(r.name))
	}
	return nil
}

// tellGuesses warns of those that would cost rows or change their text if they were wrong.
func (r *reader) tellGuesses() {
	name := quoteName(r.name)
	if r.guessedEncoding {
		r.notices.Addf("%s is not UTF-8, and is read as Windows-1252; if its accents are wrong, set the option encoding", name)
	}
	if r.header == nil || len(r.header.Names) == 0 {
		return
	}
	if given := r.options.given; r.header.Skip > 0 && !given.SkipIsGiven {
		r.notices.Addf("left out %s above the header of %s; the option skip_lines sets their number", diag.Count(r.header.Skip, "line"), name)
	} else if r.header.NoHeader && !given.NoHeader {
		r.notices.Addf("%s seems to have no header, so its columns are %s and so on; if it has one, set the option header to true", name, r.header.Names[0])
	}
	if r.doubts.Header && r.columns.inferred {
		r.notices.Addf("the first row of %s is taken for its header, though it has values like those below; if it is data, set the option header to false", name)
	} else if r.doubts.Table && r.columns.inferred && r.options.namedFormat(r.name) == "" {
		r.notices.Addf("%s is read as CSV, and its first line as the header; to read every line as a row, set the option format to 'raw'", name)
	}
	if r.doubts.Delimiter != 0 {
		r.notices.Addf("%s is split at commas, though %q would fit too; the option delimiter settles it", name, r.doubts.Delimiter)
	}
}

// plan matches the header with the columns that a scan wants.
func (r *reader) plan(wanted []column.Field) (*csv.Plan, error) {
	names := column.Names(r.columns.fields)
	plan, err := r.header.Plan(wanted, names)
	if err = cmp.Or(err, r.header.CheckAgainst(names)); err != nil {
		located := diag.From(err)
		located.Message = r.name + ": " + located.Message
		return nil, located
	}
	if len(plan.Missing) > 0 && len(plan.Names) > 0 {
		r.notices.Addf("the header of %s lacks %s, which is NULL there; it has %s", quoteName(r.name), diag.List(plan.Missing), diag.Shorten(diag.List(plan.Names), 200))
	}
	if r.columns.inferred && len(wanted) == len(names) {
		plan.WatchUnknown()
	}
	return plan, nil
}
