package evaluation

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEvaluator[RankingEvaluator]("Compares ranked lists with the relevant items; it applies directly to an ALS model.")
}

// RankingEvaluator compares ranked lists with the items that are relevant, and takes the mean over the lists.
//
// In a pipeline with an ALS model it needs no columns: it measures each user's top K against the user's held-out rows.
// Otherwise, or if it names a column, each row holds a list and its relevant items, as vectors of ids. NaN pads a
// vector that is short.
type RankingEvaluator struct {
	MetricName    string  `default:"meanAveragePrecision" oneof:"meanAveragePrecision,meanAveragePrecisionAtK,precisionAtK,ndcgAtK,recallAtK" doc:"What is measured."`
	K             *int    `default:"10" range:"[1,)" doc:"How much of each list counts, and the length of an ALS model's lists."`
	LabelCol      string  `reads:"vector,number" doc:"Without ALS: the column of relevant ids, or of one; label if not given."`
	PredictionCol string  `reads:"vector" doc:"Without ALS: the column of ranked ids, best first; prediction if not given."`
	RelevantAbove float64 `range:"(,)" doc:"With ALS: a held-out item is relevant if its rating is above this."`
	KeepSeen      bool    `doc:"With ALS: rank the items that the user had in training too."`
}

// Metric implements [ml.Evaluator].
func (e RankingEvaluator) Metric() string { return resolved(e).MetricName }

// LargerIsBetter implements [ml.Evaluator].
func (e RankingEvaluator) LargerIsBetter() bool { return true }

// NamesColumns reports whether e is meant for columns of lists, rather than for a model.
func (e RankingEvaluator) NamesColumns() bool { return e.LabelCol != "" || e.PredictionCol != "" }

// Validate reports parameters that do not fit each other.
func (e RankingEvaluator) Validate() (err error) {
	const reason = "applies only to an ALS model's own lists; remove it, or labelCol and predictionCol"
	if e.NamesColumns() && e.RelevantAbove != 0 {
		err = ml.BadParam("relevantAbove", reason)
	}
	if e.NamesColumns() && e.KeepSeen {
		err = errors.Join(err, ml.BadParam("keepSeen", reason))
	}
	return err
}

// WithColumns returns e as it is applied to a frame: with both its columns named.
func (e RankingEvaluator) WithColumns() RankingEvaluator {
	e.LabelCol, e.PredictionCol = cmp.Or(e.LabelCol, "label"), cmp.Or(e.PredictionCol, "prediction")
	return e
}

// Evaluate returns the metric of the lists in a frame.
func (e RankingEvaluator) Evaluate(ctx context.Context, predictions frame.Frame) (float64, error) {
	e, err := ml.Prepare(e.WithColumns(), predictions.Schema())
	if err != nil {
		return 0, err
	}
	batches, err := predictions.Batches(e.LabelCol, e.PredictionCol)
	if err != nil {
		return 0, err
	}
	sum, err := rdd.Merge(ctx, rankings(rankedLists{batches, e}), Rankings.Plus)
	if err == nil && sum.Lists == 0 {
		err = ml.ErrNoRows
	}
	return sum.Mean(e.MetricName), err
}

type rankedLists struct {
	batches rdd.RDD[frame.Batch]
	RankingEvaluator
}

var rankings = rdd.Define("evaluation.rankings", func(a rankedLists) rdd.RDD[Rankings] {
	return rdd.ReducePartitions(a.batches, func(_ *rdd.Task, in iter.Seq[frame.Batch]) (sum Rankings, err error) {
		var relevant, ranked []float64
		for b := range in {
			for i := range b.Len {
				if relevant, err = idsOf(relevant, &b.Cols[0], i, a.LabelCol); err == nil {
					ranked, err = idsOf(ranked, &b.Cols[1], i, a.PredictionCol)
				}
				if err != nil {
					return sum, b.Origin.Locate(err)
				}
				slices.Sort(relevant)
				relevant = slices.Compact(relevant)
				sum = sum.Plus(Rank(ranked, relevant, *a.K))
			}
		}
		return sum, nil
	})
})

// idsOf returns the ids in cell i, in dst if they fit.
func idsOf(dst []float64, c *frame.Column, i int, column string) ([]float64, error) {
	switch {
	case c.IsMissing(i):
		return dst, frame.BadCell(i, column, "the ids are missing; fill them in or remove the row")
	case c.Type != frame.Vector:
		return append(dst[:0], c.Number(i)), nil
	}
	return slices.DeleteFunc(c.Vectors.Row(i).Dense(dst), math.IsNaN), nil
}

// Rankings is the sums of the ranking metrics over some lists.
type Rankings struct {
	Lists                                                          int64
	AveragePrecision, AveragePrecisionAtK, Precision, Recall, NDCG float64
}

// Rank measures one list against the relevant ids, which are distinct and ascending, as Spark's RankingMetrics does.
// With none, every metric is 0.
func Rank[ID cmp.Ordered](list, relevant []ID, k int) Rankings {
	var hits, hitsAtK, precisions, precisionsAtK, gain, best float64
	discount := func(i int) float64 { return 1 / math.Log(float64(i+2)) }
	for i, id := range list {
		if _, hit := slices.BinarySearch(relevant, id); hit {
			hits++
			if precisions += hits / float64(i+1); i < k {
				hitsAtK, precisionsAtK, gain = hits, precisions, gain+discount(i)
			}
		}
	}
	for i := range min(len(relevant), k) {
		best += discount(i)
	}
	all := float64(len(relevant))
	return Rankings{1, ratio(precisions, all), ratio(precisionsAtK, min(all, float64(k))), hitsAtK / float64(k), ratio(hitsAtK, all), ratio(gain, best)}
}

// Plus returns the sums over the lists of both.
func (r Rankings) Plus(s Rankings) Rankings {
	return Rankings{r.Lists + s.Lists, r.AveragePrecision + s.AveragePrecision, r.AveragePrecisionAtK + s.AveragePrecisionAtK,
		r.Precision + s.Precision, r.Recall + s.Recall, r.NDCG + s.NDCG}
}

// Mean returns the metric that a [RankingEvaluator] knows by the name. It is NaN if there are no lists.
func (r Rankings) Mean(metric string) float64 {
	sum, ok := map[string]float64{"meanAveragePrecision": r.AveragePrecision, "meanAveragePrecisionAtK": r.AveragePrecisionAtK,
		"precisionAtK": r.Precision, "recallAtK": r.Recall, "ndcgAtK": r.NDCG}[metric]
	if !ok {
		panic("evaluation: there is no ranking metric " + metric)
	}
	return sum / float64(r.Lists)
}
