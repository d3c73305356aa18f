package sparkml

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/classification"
	"github.com/goml/goml/ml/regression"
)

// maxClasses is far more than any model has, and keeps a damaged count from filling the memory.
const maxClasses = 1 << 20

var learnerConverters = map[string]converter{
	"LogisticRegressionModel": logisticRegression,
	"OneVsRestModel":          oneVsRest,
	"LinearSVCModel": func(s *stage) ml.Transformer {
		p, d := params[classification.LinearSVC](s), s.data()
		w := d.vector("coefficients")
		return &classification.LinearSVCModel{Params: p, Classes: s.classes(2), Coefficients: w, Intercept: d.number("intercept"), Features: s.takes(p.FeaturesCol, len(w))}
	},
	"NaiveBayesModel": func(s *stage) ml.Transformer {
		p, d := params[classification.NaiveBayes](s), s.data()
		pi, theta := d.vector("pi"), d.rows("theta")
		return &classification.NaiveBayesModel{Params: p, Classes: s.classes(len(theta)), Pi: pi, Theta: theta, Sigma: d.rows("sigma"), Features: s.takes(p.FeaturesCol, width(theta))}
	},
	"MultilayerPerceptronClassificationModel": func(s *stage) ml.Transformer {
		p, weights := params[classification.MultilayerPerceptronClassifier](s), s.data().vector("weights")
		if s.err != nil {
			return nil
		}
		return &classification.MultilayerPerceptronClassificationModel{Params: p, Classes: s.classes(p.Layers[len(p.Layers)-1]), Weights: weights, Features: s.takes(p.FeaturesCol, p.Layers[0])}
	},
	"FMClassificationModel": func(s *stage) ml.Transformer {
		p, d := params[classification.FMClassifier](s), s.data()
		w := d.vector("linear")
		return &classification.FMClassificationModel{
			Params: p, Classes: s.classes(2), Intercept: d.number("intercept"), Linear: w, Factors: slices.Concat(d.rows("factors")...), Features: s.takes(p.FeaturesCol, len(w)),
		}
	},

	"FMRegressionModel": func(s *stage) ml.Transformer {
		p, d := params[regression.FMRegressor](s), s.data()
		w := d.vector("linear")
		return &regression.FMRegressionModel{Params: p, Intercept: d.number("intercept"), Linear: w, Factors: slices.Concat(d.rows("factors")...), Features: s.takes(p.FeaturesCol, len(w))}
	},
	"LinearRegressionModel": func(s *stage) ml.Transformer {
		p, d := params[regression.LinearRegression](s), s.data()
		w := d.vector("coefficients")
		return &regression.LinearRegressionModel{Params: p, Coefficients: w, Intercept: d.number("intercept"), Scale: d.number("scale"), Features: s.takes(p.FeaturesCol, len(w))}
	},
	"GeneralizedLinearRegressionModel": func(s *stage) ml.Transformer {
		p, d := params(s, dropUnusedLink), s.data()
		w := d.vector("coefficients")
		return &regression.GeneralizedLinearRegressionModel{Params: p, Coefficients: w, Intercept: d.number("intercept"), Features: s.takes(p.FeaturesCol, len(w))}
	},
	"AFTSurvivalRegressionModel": func(s *stage) ml.Transformer {
		p, d := params[regression.AFTSurvivalRegression](s), s.data()
		w := d.vector("coefficients")
		return &regression.AFTSurvivalRegressionModel{Params: p, Coefficients: w, Intercept: d.number("intercept"), Scale: d.number("scale"), Features: s.takes(p.FeaturesCol, len(w))}
	},
	"IsotonicRegressionModel": func(s *stage) ml.Transformer {
		p, d := params[regression.IsotonicRegression](s), s.data()
		if p.FeatureIndex > 0 || p.FeaturesCol == "features" {
			s.expect(p.FeaturesCol, frame.Vector)
		}
		return &regression.IsotonicRegressionModel{Params: p, Boundaries: d.numbers("boundaries"), Predictions: d.numbers("predictions")}
	},
}

// classes returns Spark's: the numbers below n.
func (s *stage) classes(n int) ml.Classes {
	classes := ml.Classes{Type: frame.Float}
	if n == 1 {
		s.fail(fmt.Errorf("a %s that was fitted on a single class is not supported", s.class()))
	}
	if s.require(n > 1 && n <= maxClasses, "it has no classes, or too many") {
		for k := range n {
			classes.Labels = append(classes.Labels, strconv.Itoa(k))
		}
	}
	return classes
}

func logisticRegression(s *stage) ml.Transformer {
	d := s.data()
	p := params(s, func(p *classification.LogisticRegression) {
		if p.Thresholds != nil || d.int("isMultinomial") != 0 { // Spark then does not look at it
			p.Threshold = nil
		}
	})
	w := d.rows("coefficientMatrix")
	return &classification.LogisticRegressionModel{
		Params: p, Classes: s.classes(d.int("numClasses")), Coefficients: w, Intercepts: d.vector("interceptVector"), Features: s.takes(p.FeaturesCol, width(w)),
	}
}

// dropUnusedLink removes what Spark ignores for the family, and goml refuses.
func dropUnusedLink(p *regression.GeneralizedLinearRegression) {
	if resolved, _ := ml.Resolve(*p); resolved.Family == "tweedie" {
		p.Link = ""
	} else {
		p.VariancePower, p.LinkPower = 0, nil
	}
}

func oneVsRest(s *stage) ml.Transformer {
	p := params[classification.OneVsRest](s)
	m := &classification.OneVsRestModel{Params: p, Classes: s.classes(s.NumClasses)}
	for k := range m.Classes.Labels {
		parts := s.part(vfs.Join(s.folder, "model_"+strconv.Itoa(k)))
		if !s.require(len(parts) == 1 && parts[0].class() != s.class(), "it lacks the classifier of a class") {
			return nil
		}
		part := parts[0]
		if s.fail(part.convert()); s.err != nil {
			return nil
		}
		// The model finds its classifiers' columns by these names.
		inner := reflect.ValueOf(part.model).Elem().FieldByName("Params")
		inner.FieldByName("FeaturesCol").SetString(p.FeaturesCol)
		inner.FieldByName("RawPredictionCol").SetString(p.FeaturesCol + " rawPredictionCol")
		m.Models, m.Features = append(m.Models, part.model), s.takes(p.FeaturesCol, part.size)
	}
	return m
}
