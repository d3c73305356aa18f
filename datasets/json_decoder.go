package datasets

import (
	"github.com/goml/goml/datasets/internal/json"
	"github.com/goml/goml/frame"
)

type (
	// A JSONDecoder reads messages, such as the bodies of requests, that are one object or an array of them. Values mean
	// what they do in a .jsonl file, but each row must have all the columns. It serves one goroutine at a time.
	JSONDecoder = json.Decoder
	// A JSONMessage is the rows that a [JSONDecoder] read from one text.
	JSONMessage = json.Message
)

// ErrTooManyRows is the error of a message beyond a [JSONDecoder]'s limit.
var ErrTooManyRows = json.ErrTooManyRows

// NewJSONDecoder returns a decoder of the columns of like, which are as in [Source.Like]. usual has the same columns,
// each with the type that is tried first. A batch has at most batchRows rows, and a message maxRows.
func NewJSONDecoder(usual, like frame.Schema, batchRows, maxRows int) *JSONDecoder {
	return json.NewDecoder(usual, like, batchRows, maxRows)
}
