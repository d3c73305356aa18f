package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/classification"
	"github.com/goml/goml/ml/clustering"
	"github.com/goml/goml/ml/regression"
	"github.com/goml/goml/stream"
)

// streamLearnerFlags are the parameters of the streaming learners.
type streamLearnerFlags struct {
	kmeans  clustering.StreamingKMeans
	descent regression.StreamingLinearRegression
}

var (
	streamKMeansFlags  = []string{"decay-factor", "half-life", "time-unit"}
	streamDescentFlags = []string{"step-size", "num-iterations", "reg-param", "convergence-tol"}
)

func (f *streamLearnerFlags) add(cmd *cobra.Command) {
	f.kmeans, _ = ml.Resolve(f.kmeans) // for the defaults
	f.descent, _ = ml.Resolve(f.descent)
	flags, k, d := cmd.Flags(), &f.kmeans, &f.descent
	k.DecayFactor = flags.Float64("decay-factor", *k.DecayFactor, "k-means: the share of its weight that the past keeps in each unit of time")
	flags.Float64Var(&k.HalfLife, "half-life", 0, "k-means: instead, the time in which the past loses half its weight")
	flags.StringVar(&k.TimeUnit, "time-unit", k.TimeUnit, "k-means: batches or points")
	d.StepSize = flags.Float64("step-size", *d.StepSize, "regression: the first step on each batch")
	d.NumIterations = flags.Int("num-iterations", *d.NumIterations, "regression: the most steps on each batch")
	flags.Float64Var(&d.RegParam, "reg-param", 0, "regression: the strength of the L2 penalty")
	d.ConvergenceTol = flags.Float64("convergence-tol", *d.ConvergenceTol, "regression: leave a batch when a step is below this share of the weights' length")
	cmd.MarkFlagsMutuallyExclusive("decay-factor", "half-life")
}

// choose returns the learner that suits the query's model, if it is to learn.
func (f *streamLearnerFlags) choose(cmd *cobra.Command, q stream.Query) (learner stream.Learner, _ error) {
	var apply []string
	why := "needs --learn"
	if q.ModelFolder != "" {
		i := stream.LastLearner(q.Model.Model)
		if i < 0 {
			return nil, errors.New("--learn: the run has no stage that learns")
		}
		stage := q.Model.Model.Stages[i].Transformer
		switch why = "does not apply to a " + ml.TypeName(stage); stage.(type) {
		case *clustering.KMeansModel:
			learner, apply = f.kmeans, streamKMeansFlags
		case *classification.LogisticRegressionModel:
			learner, apply = classification.StreamingLogisticRegression(f.descent), streamDescentFlags
		case *regression.LinearRegressionModel:
			learner, apply = f.descent, streamDescentFlags
		default:
			return nil, fmt.Errorf("--learn continues KMeans, LogisticRegression or LinearRegression, and the run ends in a %s", ml.TypeName(stage))
		}
	}
	for _, name := range slices.Concat(streamKMeansFlags, streamDescentFlags) {
		if cmd.Flags().Changed(name) && !slices.Contains(apply, name) {
			return nil, fmt.Errorf("--%s %s", name, why)
		}
	}
	return ml.Resolve(learner)
}
