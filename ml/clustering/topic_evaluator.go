package clustering

import (
	"context"
	"errors"
	"math"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
)

func init() {
	ml.RegisterEvaluator[TopicEvaluator]("Measures how well the topics of the pipeline's LDA explain the rows.")
}

// TopicEvaluator makes metrics of [LDAModel.LogPerplexity] and [LDAModel.LogLikelihood].
type TopicEvaluator struct {
	MetricName  string `default:"logPerplexity" oneof:"logPerplexity,logLikelihood" doc:"What is measured."`
	FeaturesCol string `default:"features" reads:"vector" doc:"The column of term counts."`
	WeightCol   string `reads:"weight" doc:"A column of row weights."`
	// Model is the topics. If it is nil, a pipeline's evaluation gives it the pipeline's last.
	Model *LDAModel `param:"-"`
}

// Metric implements [ml.Evaluator].
func (e TopicEvaluator) Metric() string {
	e, _ = ml.Resolve(e)
	return e.MetricName
}

// LargerIsBetter implements [ml.Evaluator].
func (e TopicEvaluator) LargerIsBetter() bool { return e.Metric() == "logLikelihood" }

// Inspecting implements [ml.Inspector].
func (e TopicEvaluator) Inspecting(stage ml.Transformer) ml.Evaluator {
	if e.Model == nil {
		e.Model, _ = stage.(*LDAModel)
	}
	return e
}

// Evaluate returns the metric. Rows with no terms at all have no perplexity: it warns and returns NaN.
func (e TopicEvaluator) Evaluate(ctx context.Context, data frame.Frame) (float64, error) {
	e, err := ml.Prepare(e, data.Schema())
	if err != nil {
		return 0, err
	}
	if e.Model == nil {
		return 0, errors.New("there are no topics to measure; add an LDA stage")
	}
	if err := e.Model.check(); err != nil {
		return 0, err
	}
	if _, err := ml.VectorInput(e, data.Schema(), e.FeaturesCol, len(e.Model.Topics[0])); err != nil {
		return 0, err
	}
	corpus, err := load(ctx, data, block.Spec{Features: e.FeaturesCol, Weight: e.WeightCol, Entries: termCounts})
	if err != nil {
		return 0, err
	}
	defer corpus.Release()
	t, lex := e.Model.topics(), new(lexicon)
	lex.setExpected(t)
	found, err := lex.read(ctx, corpus, reading{share: 1})
	if err != nil {
		return 0, err
	}
	bound := found.likelihood() + found.prior() + t.bound()
	switch {
	case e.LargerIsBetter():
		return bound, nil
	case found.tokens() == 0:
		ml.Warn(ctx, "the perplexity is undefined: %v", errNoTerms(e.FeaturesCol))
		return math.NaN(), nil
	}
	return -bound / found.tokens(), nil
}
