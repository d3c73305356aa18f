package postgres

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/goml/goml/database/internal/result"
	"github.com/goml/goml/frame"
)

// A reader adds the cells of one column of a result.
type reader struct {
	frame.Type       // none if only the values can tell
	format     int16 // in which the server is to send them
	add        func(c *result.Column, cell []byte)
}

const asText, asBinary = pgtype.TextFormatCode, pgtype.BinaryFormatCode

func readerOf(oid uint32) reader {
	bits := binary.BigEndian
	switch oid {
	case pgtype.BoolOID:
		return reader{frame.Bool, asBinary, func(c *result.Column, b []byte) { c.Bool(b[0] != 0) }}
	case pgtype.Int2OID:
		return reader{frame.Int, asBinary, func(c *result.Column, b []byte) { c.Int(int64(int16(bits.Uint16(b)))) }}
	case pgtype.Int4OID:
		return reader{frame.Int, asBinary, func(c *result.Column, b []byte) { c.Int(int64(int32(bits.Uint32(b)))) }}
	case pgtype.Int8OID:
		return reader{frame.Int, asBinary, func(c *result.Column, b []byte) { c.Int(int64(bits.Uint64(b))) }}
	case pgtype.Float8OID:
		return reader{frame.Float, asBinary, func(c *result.Column, b []byte) { c.Float(math.Float64frombits(bits.Uint64(b))) }}
	case pgtype.Float4OID: // by its digits, so that 0.1 stays 0.1
		return reader{frame.Float, asText, (*result.Column).Decimal}
	case pgtype.NumericOID:
		return reader{"", asText, (*result.Column).Decimal}
	case pgtype.DateOID:
		return instants(oid, time.DateOnly, func(v pgtype.Date) (time.Time, pgtype.InfinityModifier) { return v.Time, v.InfinityModifier })
	case pgtype.TimestampOID:
		return instants(oid, "2006-01-02T15:04:05.999999", func(v pgtype.Timestamp) (time.Time, pgtype.InfinityModifier) { return v.Time, v.InfinityModifier })
	case pgtype.TimestamptzOID:
		return instants(oid, time.RFC3339Nano, func(v pgtype.Timestamptz) (time.Time, pgtype.InfinityModifier) { return v.Time, v.InfinityModifier })
	case pgtype.Float8ArrayOID:
		var values []float64
		return arrays(oid, asBinary, "", func(c *result.Column, items []pgtype.Float8) {
			values = values[:0]
			for _, item := range items {
				if !item.Valid {
					item.Float64 = math.NaN()
				}
				values = append(values, item.Float64)
			}
			c.Floats(values)
		})
	case pgtype.Int2ArrayOID, pgtype.Int4ArrayOID, pgtype.Int8ArrayOID, pgtype.Float4ArrayOID, pgtype.NumericArrayOID:
		return arrays(pgtype.TextArrayOID, asText, "", func(c *result.Column, items []pgtype.Text) { c.Decimals(texts(items, "NaN")) })
	case pgtype.TextArrayOID, pgtype.VarcharArrayOID, pgtype.BPCharArrayOID, pgtype.NameArrayOID, pgtype.UUIDArrayOID:
		return arrays(pgtype.TextArrayOID, asText, frame.List, func(c *result.Column, items []pgtype.Text) {
			if slices.Contains(items, pgtype.Text{}) {
				c.Unheld("an array with a null; select array_remove(…, NULL)")
			} else {
				c.Texts(texts(items, ""))
			}
		})
	case pgtype.BPCharOID: // char(n) is padded with blanks that mean nothing
		return reader{frame.Text, asText, func(c *result.Column, b []byte) { c.Text(bytes.TrimRight(b, " ")) }}
	case pgtype.ByteaOID:
		return reader{frame.Opaque, asBinary, func(c *result.Column, _ []byte) { c.Unheld("bytes; select encode(…, 'hex') for text") }}
	}
	return reader{frame.Text, asText, (*result.Column).Text}
}

// scanned returns the reader of cells that the library decodes.
func scanned[T any](oid uint32, format int16, t frame.Type, add func(*result.Column, *T)) reader {
	var value T
	plan := pgtype.NewMap().PlanScan(oid, format, &value)
	return reader{t, format, func(c *result.Column, cell []byte) {
		if err := plan.Scan(cell, &value); err != nil {
			c.Unheld("a value that cannot be read: " + err.Error())
		} else {
			add(c, &value)
		}
	}}
}

// instants returns the reader of dates or times, which it writes as those of a Parquet file are.
func instants[T any](oid uint32, layout string, of func(T) (time.Time, pgtype.InfinityModifier)) reader {
	var text []byte
	return scanned(oid, asBinary, frame.Text, func(c *result.Column, v *T) {
		if t, infinity := of(*v); infinity == pgtype.Finite {
			text = t.UTC().AppendFormat(text[:0], layout)
		} else {
			text = append(text[:0], infinity.String()...)
		}
		c.Text(text)
	})
}

func arrays[T any](oid uint32, format int16, t frame.Type, add func(*result.Column, []T)) reader {
	return scanned(oid, format, t, func(c *result.Column, a *pgtype.Array[T]) {
		if len(a.Dims) > 1 {
			c.Unheld("an array of several dimensions")
		} else {
			add(c, a.Elements)
		}
	})
}

func texts(items []pgtype.Text, null string) []string {
	all := make([]string, len(items))
	for k, item := range items {
		if all[k] = item.String; !item.Valid {
			all[k] = null
		}
	}
	return all
}
