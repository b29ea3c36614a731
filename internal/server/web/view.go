package web

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"stsql/internal/column"
	"stsql/internal/convert"
	"stsql/internal/diag"
	"stsql/internal/engine"
	"stsql/parser"
)

// chart is the rows of a view that the page draws: the latest if it has a time, and else the greatest.
type chart struct {
	// Measures names the numbers that could be drawn, of which Measure is.
	Measures []string
	Measure  string
	// Time names the column along the axis, or is empty.
	Time   string
	Points []point
}

type point struct {
	// Label is the row's texts or, if it has none and no time, its other numbers.
	Label string
	// At is the time in milliseconds, and Clock its text.
	At    int64
	Clock string
	Value float64
}

func isNumber(f column.Field) bool { return f.Type.IsNumber() }

func isChartable(object engine.Object) bool {
	return object.Kind == "materialized view" && slices.ContainsFunc(object.Columns, isNumber)
}

func (s *Site) view(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeoutCause(r.Context(), 10*time.Second, diag.Errorf("the view is too large to chart"))
	defer cancel()
	select {
	case s.charting <- struct{}{}:
		defer func() { <-s.charting }()
	case <-ctx.Done():
		http.Error(w, "another chart is being drawn", http.StatusServiceUnavailable)
		return
	}
	session := s.Attach(engine.Client{IsConfined: true})
	objects := session.Objects()
	i := slices.IndexFunc(objects, func(o engine.Object) bool { return o.Name == r.FormValue("name") && isChartable(o) })
	if i < 0 {
		http.Error(w, "there is no materialized view of that name with a number to draw", http.StatusNotFound)
		return
	}
	c, err := draw(ctx, session, objects[i], r.FormValue("measure"))
	if err != nil {
		http.Error(w, diag.Masked(err).Message, http.StatusInternalServerError)
		return
	}
	writeJSON(w, c)
}

func draw(ctx context.Context, session *engine.Session, view engine.Object, measure string) (*chart, error) {
	const mostTimes, mostBars = 1000, 20
	c := &chart{Points: []point{}}
	valueAt, timeAt := -1, slices.IndexFunc(view.Columns, func(f column.Field) bool { return f.Type.IsTime() })
	for i, field := range view.Columns {
		if isNumber(field) { // the last, unless another is asked for: keys tend to come first
			if c.Measures = append(c.Measures, field.Name); c.Measure != measure || measure == "" {
				c.Measure, valueAt = field.Name, i
			}
		}
	}
	by, limit := valueAt, mostBars
	if timeAt >= 0 {
		c.Time, by, limit = view.Columns[timeAt].Name, timeAt, mostTimes
	}
	sql := fmt.Sprintf("SELECT * FROM %s ORDER BY %d DESC NULLS LAST LIMIT %d", parser.QuoteName(view.Name), by+1, limit)
	cursor := engine.Start(ctx, func(ctx context.Context, out engine.Output) error {
		return session.Run(ctx, parser.Text{Source: &diag.Source{Text: sql}, End: len(sql)}, out)
	})
	defer cursor.Close()
	for event := range cursor.Events {
		for row := 0; event.Kind == engine.RowsArrive && row < event.Rows.Rows; row++ {
			if p, ok := pointOf(event.Rows, row, valueAt, timeAt, session.Zone()); ok {
				c.Points = append(c.Points, p)
			}
		}
	}
	return c, cursor.Close()
}

// pointOf reports false for a row that has no place in a chart.
func pointOf(rows *column.Batch, row, valueAt, timeAt int, zone *time.Location) (p point, ok bool) {
	var err error
	if p.Value, err = strconv.ParseFloat(convert.String(rows.Columns[valueAt], row, zone), 64); err != nil || math.IsNaN(p.Value) || math.IsInf(p.Value, 0) {
		return p, false
	}
	if timeAt >= 0 {
		at, ok := convert.ToGo(rows.Columns[timeAt], row, zone).(time.Time)
		if !ok {
			return p, false
		}
		p.At, p.Clock = at.UnixMilli(), convert.String(rows.Columns[timeAt], row, zone)
	}
	hasTexts := slices.ContainsFunc(rows.Columns, func(v *column.Vector) bool { return v.Type == column.Varchar })
	var parts []string
	for i, v := range rows.Columns {
		if v.Type == column.Varchar || !hasTexts && timeAt < 0 && i < valueAt {
			parts = append(parts, diag.Shorten(convert.String(v, row, zone), 40))
		}
	}
	p.Label = diag.List(parts)
	return p, true
}
