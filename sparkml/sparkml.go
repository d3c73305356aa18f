// Package sparkml loads the models that Spark ML 3 and 4 save, to score them without a JVM.
//
// For a model that has an SQLTransformer, import package sql too.
package sparkml

import (
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/pipeline"
	"github.com/goml/goml/predict"
)

// Options tell what Spark does not save.
type Options struct {
	// Like gives the types and vector sizes of the training data's columns, or of some. Those of the others are worked
	// out from the stages as far as they tell, and else left to the data that is scored.
	Like frame.Schema
	// RatingCol is the column that an ALS model is evaluated against; "rating" if empty.
	RatingCol string
}

// Load reads the folder of a PipelineModel, of one fitted stage, or of a CrossValidatorModel or
// TrainValidationSplitModel, whose best model it takes. The run can be saved, and its model used, as any other.
func Load(ctx context.Context, folder string, options Options) (run *pipeline.Run, err error) {
	if err := vfs.Check(folder); err != nil {
		return nil, err
	}
	// A stage trusts its own fields, so tables that Spark did not write can make it panic as it binds.
	defer func() {
		if p := recover(); p != nil {
			run, err = nil, fmt.Errorf("%s: the model is damaged, as its parts do not fit together (%v)", folder, p)
		}
	}()
	name := path.Base(filepath.ToSlash(vfs.Clean(folder)))
	if _, err := vfs.Stat(vfs.Join(folder, "MLmodel")); err == nil { // as MLflow keeps it
		folder = vfs.Join(folder, "sparkml")
	}
	root, err := open(folder)
	if err != nil {
		return nil, err
	}
	stages, err := root.flatten(0)
	if err == nil {
		err = convertAll(ctx, stages, options)
	}
	if err != nil {
		return nil, err
	}
	in := inputOf(stages, options.Like)
	if err := in.bind(stages); err != nil {
		return nil, err
	}

	run = &pipeline.Run{Model: &predict.Model{Input: in.schema}, Record: pipeline.Record{
		Name:   name,
		Import: &pipeline.Import{Path: folder, SparkVersion: root.SparkVersion, Untyped: in.untyped()},
	}}
	for _, s := range stages {
		run.Model.Stages = append(run.Model.Stages, predict.Stage{Name: s.name, Transformer: s.model})
		run.Model.Training = append(run.Model.Training, s.training...)
		run.Record.Stages = append(run.Record.Stages, pipeline.StageRecord{Entry: s.entry()})
	}
	needed, _ := run.Model.Features() // none if a stage needs all the rows
	run.Record.Warnings = in.doubts(stages, needed)
	for _, doubt := range run.Record.Warnings {
		ml.Warn(ctx, "%s", doubt)
	}
	return run, nil
}
