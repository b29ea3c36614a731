package workload

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"stsql/internal/clock"
	"stsql/internal/column"
	"stsql/internal/connector"
	"stsql/internal/connector/generator"
	"stsql/internal/convert"
)

// storeDataset writes rows of the generator connector to a folder, a JSON Lines file for each partition.
func storeDataset(ctx context.Context, dir, dataset string, rows, files int, seed uint64) error {
	options := map[string]string{"dataset": dataset, "rows": fmt.Sprint(rows), "partitions": fmt.Sprint(files), "seed": fmt.Sprint(seed)}
	source, err := generator.New(options, clock.NewManual(time.Time{})) // with rows and no rate, the clock does not matter
	if err != nil {
		return err
	}
	listing, err := source.List(connector.Request{Fields: source.Fields(), BatchRows: 4096, Zone: time.UTC})
	if err != nil {
		return err
	}
	defer listing.Close()
	splits, _, err := listing.Splits()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	errs := make([]error, len(splits))
	var writers sync.WaitGroup
	for i, split := range splits {
		writers.Go(func() { errs[i] = storeSplit(ctx, partPath(dir, i, Plain.suffix()), split, source.Fields()) })
	}
	writers.Wait()
	return errors.Join(errs...)
}

func storeSplit(ctx context.Context, path string, split connector.Split, fields []column.Field) (err error) {
	cursor, err := split.Open(nil)
	if err != nil {
		return err
	}
	defer cursor.Close()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	batch := column.NewBatch(column.Types(fields))
	var text []byte
	for ctx.Err() == nil {
		block, _, err := cursor.Next()
		if block == nil || err != nil {
			return err
		}
		batch.Reset()
		block.Decode(batch) // no generated row is bad
		block.Release()
		text = appendJSON(text[:0], batch, fields)
		if _, err := file.Write(text); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// appendJSON spells times as SQL does, which every engine reads by default. No generated text needs an escape.
func appendJSON(b []byte, batch *column.Batch, fields []column.Field) []byte {
	for row := range batch.Rows {
		before := byte('{')
		for i, f := range fields {
			quote := `"`
			if f.Type.IsNumber() {
				quote = ""
			}
			b = append(append(append(b, before, '"'), f.Name...), `":`...)
			b = append(convert.Append(append(b, quote...), batch.Columns[i], row, time.UTC), quote...)
			before = ','
		}
		b = append(b, "}\n"...)
	}
	return b
}
