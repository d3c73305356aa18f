package ml_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// Clip is a stage of your own. Its tags declare its parameters, with their defaults, and its columns.
type Clip struct {
	InputCol  string   `reads:"number" required:"true" doc:"The column of numbers."`
	OutputCol string   `writes:"float" default:"clipped" doc:"The column of numbers within the limit."`
	Limit     *float64 `default:"1" range:"(0,)" doc:"The largest size of a number."`
}

// Registering makes it usable in pipeline files, model files and other processes.
func init() { ml.RegisterTransformer[Clip]("Holds numbers within a limit.") }

func (c Clip) Bind(in frame.Schema) ([]frame.Op, error) {
	c, err := ml.Prepare(c, in)
	if err != nil {
		return nil, err
	}
	clip := func(out *frame.Column, in []*frame.Column, n int) error {
		for i := range out.ResetFloats(n) {
			out.Floats[i] = min(max(in[0].Number(i), -*c.Limit), *c.Limit)
		}
		return nil
	}
	return []frame.Op{{In: []string{c.InputCol}, Out: frame.Field{Name: c.OutputCol, Type: frame.Float}, Apply: clip}}, nil
}

func Example() {
	type reading struct{ Volts float64 }
	data, err := frame.FromStructs([]reading{{-3}, {0.5}, {7}})
	if err != nil {
		log.Fatal(err)
	}
	_, err = data.Transform(Clip{InputCol: "Volt"})
	fmt.Println(err)

	if data, err = data.Transform(Clip{InputCol: "Volts"}); err != nil {
		log.Fatal(err)
	}
	clipped, err := frame.ToMatrix(context.Background(), data, "clipped")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(clipped.RawMatrix().Data)
	// Output:
	// inputCol: there is no column "Volt"; did you mean "Volts"?
	// [-1 0.5 1]
}
