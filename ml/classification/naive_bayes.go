package classification

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/kernel"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/block"
	"github.com/goml/goml/ml/internal/linear"
	"github.com/goml/goml/ml/internal/moments"
)

func init() {
	ml.RegisterEstimator(NaiveBayes.Fit, "Naive Bayes for counts, yes-or-no features or measurements, in one pass.")
}

// NaiveBayes takes the features to be independent within each class.
type NaiveBayes struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's log likelihood."`
	ProbabilityCol   string `default:"probability" writes:"vector" doc:"The column of each class's probability."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`

	ModelType string   `default:"multinomial" oneof:"multinomial,complement,bernoulli,gaussian" doc:"multinomial and complement take counts, the second for classes of unequal size; bernoulli takes 0 and 1; gaussian takes any numbers."`
	Smoothing *float64 `default:"1" range:"[0,1e100]" doc:"What is added to every count; gaussian has none."`

	PositiveLabel string    `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
	Thresholds    []float64 `range:"[0,)" doc:"Predict the class whose probability over its threshold is largest."`
}

// Validate checks the parameters that depend on each other.
func (nb NaiveBayes) Validate() error {
	err := validateThresholds(nb.Thresholds)
	if nb.ModelType == "gaussian" && nb.Smoothing != nil && *nb.Smoothing != 1 {
		err = errors.Join(err, ml.BadParam("smoothing", "a gaussian model has no counts to smooth; remove it"))
	}
	return err
}

// domain is the features that the model takes, in training and in scoring.
func (nb NaiveBayes) domain() block.Domain {
	switch nb.ModelType {
	case "gaussian":
		return block.Domain{}
	case "bernoulli":
		return block.Domain{Range: block.ZeroOrOne, Why: "a bernoulli model takes only 0 and 1; use a Binarizer, or another modelType"}
	}
	return block.Domain{Range: block.NotNegative, Why: "a " + nb.ModelType + " model takes no negative feature; use modelType gaussian, or a MinMaxScaler"}
}

// Fit learns each class's distribution.
func (nb NaiveBayes) Fit(ctx context.Context, data frame.Frame) (*NaiveBayesModel, error) {
	nb, err := ml.Prepare(nb, data.Schema())
	if err != nil {
		return nil, err
	}
	m := &NaiveBayesModel{Params: nb}
	if m.Classes, err = classesOf(ctx, data, nb.LabelCol, nb.PositiveLabel); err != nil {
		return nil, err
	}
	m.Features, _ = data.Schema().Field(nb.FeaturesCol)
	classes, size := m.Classes.Len(), m.Features.Size
	if err := errors.Join(matchThresholds(nb.Thresholds, classes), linear.CheckSize(classes*size, "features or classes")); err != nil {
		return nil, err
	}
	blocks, err := block.Pack(data, block.Spec{Features: nb.FeaturesCol, Label: nb.LabelCol, Classes: m.Classes.Labels, Weight: nb.WeightCol, Entries: nb.domain()})
	if err != nil {
		return nil, err
	}
	var weights []float64
	if nb.ModelType == "gaussian" {
		weights, m.Theta, m.Sigma, err = moments.ByClass(ctx, blocks, classes, size)
	} else {
		weights, m.Theta, err = moments.SumsByClass(ctx, blocks, classes, size)
	}
	if err != nil {
		return nil, err
	}
	if floats.Sum(weights) == 0 {
		return nil, ml.ErrNoRows
	}
	warnOfAbsentClasses(ctx, nb.LabelCol, m.Classes, weights)
	if nb.ModelType == "gaussian" {
		m.Pi = logPriors(weights, 0)
		m.setVariances(weights)
	} else {
		m.Pi = logPriors(weights, *nb.Smoothing)
		m.setLogShares(weights)
	}
	return m, nil
}

// FitStage implements [ml.Estimator].
func (nb NaiveBayes) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return nb.Fit(ctx, data)
}

// logPriors smooths only the classes that have rows, so that no other is ever predicted.
func logPriors(weights []float64, smoothing float64) []float64 {
	pi := slices.Clone(weights)
	for k, w := range pi {
		if w > 0 {
			pi[k] += smoothing
		}
	}
	takeLogShares(pi, 0, floats.Sum(pi))
	return pi
}

// takeLogShares replaces each count with log((count + smoothing)/total). Nothing out of nothing is a share of 0.
func takeLogShares(counts []float64, smoothing, total float64) {
	logTotal := 0.0
	if total > 0 {
		logTotal = math.Log(total)
	}
	unseen := math.Log(smoothing) - logTotal
	for j, count := range counts {
		if counts[j] = unseen; count > 0 {
			counts[j] = min(math.Log(count+smoothing)-logTotal, 0)
		}
	}
}

// setLogShares turns Theta from each class's sums of the features into its parameters.
func (m *NaiveBayesModel) setLogShares(weights []float64) {
	smoothing, size := *m.Params.Smoothing, m.Features.Size
	all := make([]float64, size)
	for _, sums := range m.Theta {
		kernel.Axpy(all, 1, sums)
	}
	for k, sums := range m.Theta {
		switch m.Params.ModelType {
		case "bernoulli":
			takeLogShares(sums, smoothing, weights[k]+2*smoothing)
		case "multinomial":
			takeLogShares(sums, smoothing, floats.Sum(sums)+float64(size)*smoothing)
		case "complement":
			floats.SubTo(sums, all, sums)
			takeLogShares(sums, smoothing, floats.Sum(sums)+float64(size)*smoothing)
			floats.Scale(-1, sums)
		}
	}
}
