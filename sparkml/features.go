package sparkml

import (
	"slices"

	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/feature"
)

// plain converts a stage that is all parameters.
func plain[T ml.Transformer](s *stage) ml.Transformer { return params[T](s) }

var featureConverters = map[string]converter{
	"Binarizer":           plain[feature.Binarizer],
	"Bucketizer":          plain[feature.Bucketizer], // also what a QuantileDiscretizer's fit gives
	"DCT":                 plain[feature.DCT],
	"HashingTF":           plain[feature.HashingTF],
	"IndexToString":       plain[feature.IndexToString],
	"Interaction":         plain[feature.Interaction],
	"NGram":               plain[feature.NGram],
	"Normalizer":          plain[feature.Normalizer],
	"PolynomialExpansion": plain[feature.PolynomialExpansion],
	"RegexTokenizer":      plain[feature.RegexTokenizer],
	"Tokenizer":           plain[feature.Tokenizer],
	"VectorAssembler":     plain[feature.VectorAssembler],
	"VectorSlicer":        plain[feature.VectorSlicer],

	sqlClass: sqlTransformer,
	"ElementwiseProduct": func(s *stage) ml.Transformer {
		p := params[feature.ElementwiseProduct](s)
		s.takes(p.InputCol, len(p.ScalingVec))
		return p
	},
	"VectorSizeHint": func(s *stage) ml.Transformer {
		p := params[feature.VectorSizeHint](s)
		s.takes(p.InputCol, p.Size)
		return p
	},
	"FeatureHasher": func(s *stage) ml.Transformer {
		return params(s, func(p *feature.FeatureHasher) { // Spark ignores those that are no inputs
			p.CategoricalCols = slices.DeleteFunc(p.CategoricalCols, func(name string) bool { return !slices.Contains(p.InputCols, name) })
		})
	},
	"StopWordsRemover": func(s *stage) ml.Transformer {
		return params(s, func(p *feature.StopWordsRemover) {
			if len(p.StopWords) == 0 { // goml would take that for English
				p.StopWords = []string{"\uffff"} // which is no character
			}
		})
	},

	"StandardScalerModel": func(s *stage) ml.Transformer {
		p, d := params[feature.StandardScaler](s), s.data()
		m := &feature.StandardScalerModel{Params: p, Mean: d.vector("mean"), Std: d.vector("std")}
		s.takes(p.InputCol, len(m.Std))
		return m
	},
	"MinMaxScalerModel": func(s *stage) ml.Transformer {
		p, d := params[feature.MinMaxScaler](s), s.data()
		m := &feature.MinMaxScalerModel{Params: p, OriginalMin: d.vector("originalMin"), OriginalMax: d.vector("originalMax")}
		s.takes(p.InputCol, len(m.OriginalMin))
		return m
	},
	"MaxAbsScalerModel": func(s *stage) ml.Transformer {
		m := &feature.MaxAbsScalerModel{Params: params[feature.MaxAbsScaler](s), MaxAbs: s.data().vector("maxAbs")}
		s.takes(m.Params.InputCol, len(m.MaxAbs))
		return m
	},
	"RobustScalerModel": func(s *stage) ml.Transformer {
		p, d := params[feature.RobustScaler](s), s.data()
		m := &feature.RobustScalerModel{Params: p, Median: d.vector("median"), Range: d.vector("range")}
		s.takes(p.InputCol, len(m.Range))
		return m
	},
	"PCAModel": func(s *stage) ml.Transformer {
		p, d := params[feature.PCA](s), s.data()
		m := &feature.PCAModel{Params: p, Components: d.columns("pc"), ExplainedVariance: d.vector("explainedVariance")}
		s.takes(p.InputCol, width(m.Components))
		return m
	},
	"ImputerModel": func(s *stage) ml.Transformer {
		m, d := &feature.ImputerModel{Params: params[feature.Imputer](s)}, s.data()
		for _, c := range s.reads {
			m.Surrogates = append(m.Surrogates, d.number(c.name))
		}
		return m
	},
	"ChiSqSelectorModel":             selector[feature.ChiSqSelector],
	"UnivariateFeatureSelectorModel": selector[feature.UnivariateFeatureSelector],
	"VarianceThresholdSelectorModel": selector[feature.VarianceThresholdSelector],

	"CountVectorizerModel": func(s *stage) ml.Transformer {
		return &feature.CountVectorizerModel{Params: params[feature.CountVectorizer](s), Vocabulary: s.data().texts("vocabulary")}
	},
	"IDFModel": func(s *stage) ml.Transformer {
		p, d := params[feature.IDF](s), s.data()
		m := &feature.IDFModel{Params: p, IDF: d.vector("idf"), DocFreq: as[int64](d.numbers("docFreq")), NumDocs: int64(d.number("numDocs"))}
		s.takes(p.InputCol, len(m.IDF))
		return m
	},
	"Word2VecModel": func(s *stage) ml.Transformer {
		m, t := &feature.Word2VecModel{Params: params[feature.Word2Vec](s)}, s.table("data")
		for row := range t.rows {
			vector := t.at(row).numbers("vector")
			s.require(len(vector) == *m.Params.VectorSize, "a word's vector has another size")
			m.Words, m.Vectors = append(m.Words, t.at(row).texts("word")...), append(m.Vectors, as[float32](vector)...)
		}
		return m
	},

	"BucketedRandomProjectionLSHModel": func(s *stage) ml.Transformer {
		m := &feature.BucketedRandomProjectionLSHModel{Params: params[feature.BucketedRandomProjectionLSH](s), RandUnitVectors: s.data().rows("randUnitVectors")}
		s.takes(m.Params.InputCol, width(m.RandUnitVectors))
		return m
	},
	"MinHashLSHModel": func(s *stage) ml.Transformer {
		m, all := &feature.MinHashLSHModel{Params: params[feature.MinHashLSH](s)}, as[uint32](s.data().numbers("randCoefficients"))
		for ; len(all) > 1; all = all[2:] {
			m.RandCoefficients = append(m.RandCoefficients, [2]uint32(all))
		}
		return m
	},
}

// selector gives a slicer, as goml's selectors need the size of their input, and Spark does not save it.
func selector[P any](s *stage) ml.Transformer {
	params[P](s)
	indices := as[int](s.data().numbers("selectedFeatures"))
	if s.err != nil {
		return nil
	}
	if len(indices) == 0 {
		s.fail(ml.BadParam("selectedFeatures", "a %s that selects nothing is not supported", s.kind()))
	}
	return feature.VectorSlicer{InputCol: s.reads[0].name, OutputCol: s.writes[0], Indices: slices.Sorted(slices.Values(indices))}
}
