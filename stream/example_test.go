package stream_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/goml/goml/datasets"
	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml/clustering"
	"github.com/goml/goml/ml/feature"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/stream"
)

// Streaming k-means follows readings that drift, behind a fitted pipeline's feature stage.
func Example() {
	ctx := context.Background()
	history, err := frame.FromStructs([]struct{ Load float64 }{{1}, {3}, {10}, {12}})
	if err != nil {
		log.Fatal(err)
	}
	model, err := pipeline.New(
		feature.VectorAssembler{InputCols: []string{"Load"}, OutputCol: "features"},
		clustering.KMeans{K: new(2)},
	).Fit(ctx, history)
	if err != nil {
		log.Fatal(err)
	}

	_, err = stream.Query{
		Source:  stream.Lines{Label: "readings", Reader: strings.NewReader("Load\n4\n20\n")}, // or stream.Folder{Path: "in"}
		Model:   &pipeline.Run{Model: model},
		Learner: clustering.StreamingKMeans{HalfLife: 1},
		Each: func(_ context.Context, b stream.Batch) error {
			kmeans, _ := pipeline.Find[*clustering.KMeansModel](b.Model)
			low, high := kmeans.Centers[0][0], kmeans.Centers[1][0]
			fmt.Println(b.Count, "rows; centres", min(low, high), max(low, high))
			return nil
		},
	}.Run(ctx)
	if err != nil {
		log.Fatal(err)
	}
	// Output: 2 rows; centres 3 15.5
}

// Every ten seconds, count the errors of the last minute.
func ExampleWindow() {
	type line struct {
		Text string `goml:"value"`
	}
	_, err := stream.Query{
		Source: stream.Lines{Label: "log", Reader: strings.NewReader("ok\nerror\nok\n")}, // or stream.Socket("localhost:9999")
		Data:   datasets.Source{Format: "text"},
		Window: stream.Window{Length: time.Minute, Slide: 10 * time.Second, Each: func(ctx context.Context, w stream.Batch) error {
			lines, err := frame.ToRDD[line](w.Rows)
			if err != nil {
				return err
			}
			errors, err := lines.Filter(func(l line) bool { return l.Text == "error" }).Count(ctx)
			fmt.Println(errors, "of", w.Count)
			return err
		}},
	}.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	// Output: 1 of 3
}
