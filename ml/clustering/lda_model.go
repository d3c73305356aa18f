package clustering

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/ml"
)

// LDAModel is a fitted [LDA].
type LDAModel struct {
	Params LDA
	// Topics has for each topic and term a Dirichlet parameter or, from the em optimizer, an expected count. It is
	// Spark's topicsMatrix, transposed.
	Topics             [][]float64
	Terms              []string  // nil unless the slots of the input had names
	DocConcentration   []float64 // as learned, if it was
	TopicConcentration float64
	// From the em optimizer: the log-likelihood of the training rows, given the topics and each row's mixture, and the
	// log density of those under the priors, up to a constant.
	TrainingLogLikelihood, LogPrior float64

	history ml.History `codec:"-"`
}

func (m *LDAModel) check() error {
	positive := func(v float64) bool { return v > 0 && v < math.Inf(1) }
	sound := len(m.Topics) > 0 && len(m.Topics) == len(m.DocConcentration) && positive(m.TopicConcentration)
	for c := 0; sound && c < len(m.Topics); c++ {
		topic := m.Topics[c]
		sound = len(topic) > 0 && len(topic) == len(m.Topics[0]) && positive(m.DocConcentration[c]) && slices.Min(topic) >= 0 && positive(1+sum(topic))
	}
	if !sound {
		return ml.ErrDamaged
	}
	return nil
}

// topics gives the prior to a term that em never counted, as a Dirichlet has no parameter of 0.
func (m *LDAModel) topics() *topics {
	const least = 1e-100
	t := newTopics(len(m.Topics[0]), m.DocConcentration, m.TopicConcentration)
	for w := range t.terms {
		for c, topic := range m.Topics {
			t.row(w)[c] = max(cmp.Or(topic[w], t.eta), least)
		}
	}
	return t
}

// Bind implements [ml.Transformer].
func (m *LDAModel) Bind(schema frame.Schema) ([]frame.Op, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	in, err := ml.VectorInput(m.Params, schema, m.Params.FeaturesCol, len(m.Topics[0]))
	if err != nil {
		return nil, err
	}
	expected := sync.OnceValue(func() *lexicon {
		lex := new(lexicon)
		lex.setExpected(m.topics())
		return lex
	})
	k := len(m.Topics)
	field := frame.Field{Name: m.Params.TopicDistributionCol, Type: frame.Vector, Size: k}
	return []frame.Op{{In: []string{in.Name}, Out: field, Apply: func(out *frame.Column, cols []*frame.Column, n int) error {
		if err := termCounts.CheckVectors(cols[0], in, n); err != nil {
			return err
		}
		shares, lex, d := out.ResetDense(n, k), expected(), documents.Get().(*document)
		defer documents.Put(d)
		clear(shares)
		for i := range n {
			if d.infer(lex, cols[0].Vectors.Row(i)) {
				total := sum(d.gamma)
				for c, v := range d.gamma {
					shares[i*k+c] = v / total
				}
			}
		}
		return nil
	}}}, nil
}

// A Topic is its likeliest terms, the likeliest first.
type Topic []TopicTerm

// A TopicTerm is a term and its probability in a topic.
type TopicTerm struct {
	Index  int     `json:"index"`
	Term   string  `json:"term"` // the index, if the terms have no names
	Weight float64 `json:"weight"`
}

// DescribeTopics returns each topic's n likeliest terms.
func (m *LDAModel) DescribeTopics(n int) []Topic {
	described := make([]Topic, len(m.Topics))
	for c, weights := range m.Topics {
		order := make([]int, len(weights))
		for w := range order {
			order[w] = w
		}
		// Few terms lie above the n-th of any part of the vocabulary, so most need no sorting.
		if part := slices.Sorted(slices.Values(weights[:len(weights)/16])); n > 0 && n <= len(part) {
			order = slices.DeleteFunc(order, func(w int) bool { return weights[w] < part[len(part)-n] })
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a-b) })
		total := cmp.Or(sum(weights), 1)
		for _, w := range order[:min(max(n, 0), len(order))] {
			term := TopicTerm{w, strconv.Itoa(w), weights[w] / total}
			if w < len(m.Terms) {
				term.Term = m.Terms[w]
			}
			described[c] = append(described[c], term)
		}
	}
	return described
}

// LogLikelihood returns the variational lower bound on the log-likelihood of data's rows.
func (m *LDAModel) LogLikelihood(ctx context.Context, data frame.Frame) (float64, error) {
	return m.evaluator("logLikelihood").Evaluate(ctx, data)
}

// LogPerplexity returns an upper bound on the logarithm of the perplexity: minus LogLikelihood, for each token.
func (m *LDAModel) LogPerplexity(ctx context.Context, data frame.Frame) (float64, error) {
	return m.evaluator("logPerplexity").Evaluate(ctx, data)
}

func (m *LDAModel) evaluator(metric string) ml.Evaluator {
	return TopicEvaluator{MetricName: metric, FeaturesCol: m.Params.FeaturesCol, Model: m}
}

// History implements [ml.Iterative]. The objective is the negative log-likelihood for each token of the rows that
// an iteration read; online, a bound on it.
func (m *LDAModel) History() ml.History { return m.history }

// Evaluators implements [ml.Learner].
func (m *LDAModel) Evaluators() []ml.Evaluator {
	return []ml.Evaluator{m.evaluator("logPerplexity"), m.evaluator("logLikelihood")}
}

// Tables implements [ml.Tabulated].
func (m *LDAModel) Tables() []ml.Table {
	const shown = 10
	t := ml.Table{Title: "the topics", Head: []string{"topic", "likeliest terms"}}
	for c, topic := range m.DescribeTopics(shown) {
		var terms []string
		for _, term := range topic {
			terms = append(terms, strings.Join(strings.Fields(term.Term), " "))
		}
		t.Rows = append(t.Rows, []string{strconv.Itoa(c), strings.Join(terms, ", ")})
	}
	return []ml.Table{t}
}
