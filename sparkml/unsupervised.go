package sparkml

import (
	"cmp"
	"math"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/vfs"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/clustering"
	"github.com/goml/goml/ml/fpm"
	"github.com/goml/goml/ml/recommendation"
)

var unsupervisedConverters = map[string]converter{
	"BisectingKMeansModel": bisectingKMeans,
	"DistributedLDAModel":  distributedLDA,
	"ALSModel":             als,
	"FPGrowthModel":        fpGrowth,
	"KMeansModel": func(s *stage) ml.Transformer {
		m := &clustering.KMeansModel{Params: params[clustering.KMeans](s)}
		for k, d := range s.table("data").sortedBy("clusterIdx") {
			s.require(d.int("clusterIdx") == k, "it lacks some centres")
			m.Centers = append(m.Centers, d.vector("clusterCenter"))
		}
		s.takes(m.Params.FeaturesCol, width(m.Centers))
		return m
	},
	"GaussianMixtureModel": func(s *stage) ml.Transformer {
		m, d := &clustering.GaussianMixtureModel{Params: params[clustering.GaussianMixture](s), FromSpark: true}, s.data()
		for k, weight := range d.numbers("weights") {
			g := clustering.Gaussian{Weight: weight, Mean: d.at(k).vector("mus"), Covariance: slices.Concat(d.at(k).rows("sigmas")...)}
			m.Gaussians = append(m.Gaussians, g)
			s.takes(m.Params.FeaturesCol, len(g.Mean))
		}
		return m
	},
	"LocalLDAModel": func(s *stage) ml.Transformer {
		p, d := params[clustering.LDA](s), s.data()
		m := &clustering.LDAModel{Params: p, Topics: d.columns("topicsMatrix"), DocConcentration: d.vector("docConcentration"), TopicConcentration: d.number("topicConcentration")}
		s.takes(p.FeaturesCol, width(m.Topics))
		return m
	},
}

// distributedLDA reads the graph of the em optimizer, in which term w is the vertex −(w+1).
func distributedLDA(s *stage) ml.Transformer {
	p := params[clustering.LDA](s)
	var old struct {
		K, VocabSize       int
		DocConcentration   []float64
		TopicConcentration float64
	}
	s.fail(readMetadata(vfs.Join(s.folder, "oldModel"), &old))
	if s.takes(p.FeaturesCol, old.VocabSize); !s.require(old.K > 0 && old.K <= maxCells/max(s.size, 1), "it has no topics, or too many") {
		return nil
	}
	topics, t := slices.Collect(slices.Chunk(make([]float64, old.K*s.size), s.size)), s.table("oldModel", "data", "topicCounts")
	for row := range t.rows {
		if term := -t.at(row).number("id") - 1; term >= 0 {
			counts := t.at(row).vector("topicWeights")
			for k := 0; s.require(len(counts) == old.K && isIndex(term, s.size), "its terms do not fit its topics") && k < old.K; k++ {
				topics[k][int(term)] = counts[k]
			}
		}
	}
	return &clustering.LDAModel{Params: p, Topics: topics, DocConcentration: old.DocConcentration, TopicConcentration: old.TopicConcentration}
}

func bisectingKMeans(s *stage) ml.Transformer {
	m := &clustering.BisectingKMeansModel{Params: params[clustering.BisectingKMeans](s)}
	var old struct {
		RootID       float64
		TrainingCost float64
	}
	s.fail(readMetadata(vfs.Join(s.folder, "data"), &old))
	t, byIndex := s.table("data", "data"), map[float64]record{}
	for row := range t.rows {
		byIndex[t.at(row).number("index")] = t.at(row)
	}
	take := func(index float64) (record, bool) {
		d, ok := byIndex[index]
		delete(byIndex, index)
		return d, s.require(ok, "its tree lacks some nodes")
	}
	// Spark numbers the leaves from the left, as goml does.
	for indices := []float64{old.RootID}; len(m.Nodes) < len(indices); {
		d, ok := take(indices[len(m.Nodes)])
		if !ok {
			return nil
		}
		node, children := clustering.ClusterNode{Center: d.vector("center"), Weight: d.number("size"), Cost: d.number("cost")}, d.numbers("children")
		for len(children) == 1 { // a split that left one side empty
			if d, ok = take(children[0]); !ok {
				return nil
			}
			children = d.numbers("children")
		}
		if len(children) > 0 && s.require(len(children) == 2, "its tree is not binary") {
			node.Child, indices = int32(len(indices)), append(indices, children...)
		}
		m.Nodes = append(m.Nodes, node)
	}
	m.TrainingCost = old.TrainingCost
	s.takes(m.Params.FeaturesCol, len(m.Nodes[0].Center))
	return m
}

// als gives a model that knows nothing of the ratings, of which Spark saves none.
func als(s *stage) ml.Transformer {
	p := params(s, func(p *recommendation.ALS) {
		p.Rank, p.RatingCol = new(s.Rank), cmp.Or(s.options.RatingCol, p.RatingCol)
	})
	s.expect(p.UserCol, frame.Int)
	s.expect(p.ItemCol, frame.Int)
	side := func(name string) recommendation.Side {
		t := s.table(name)
		side := recommendation.Side{IDs: &recommendation.IDs{}, Counts: make([]int, t.rows), Means: slices.Repeat([]float64{math.NaN()}, t.rows)}
		for _, d := range t.sortedBy("id") {
			factors := d.numbers("features")
			if !s.require(len(factors) == s.Rank, "some factors are not of its rank") {
				break
			}
			side.IDs.Ints, side.Factors = append(side.IDs.Ints, int64(d.number("id"))), slices.Grow(side.Factors, t.rows*s.Rank-len(side.Factors))
			for _, x := range factors {
				side.Factors = append(side.Factors, float32(x))
			}
		}
		return side
	}
	m := &recommendation.ALSModel{Params: p, Users: side("userFactors"), Items: side("itemFactors"), Mean: math.NaN()}
	m.Seen.Ends = make([]int, m.Users.IDs.Len())
	return m
}

func fpGrowth(s *stage) ml.Transformer {
	m, t := &fpm.FPGrowthModel{Params: params[fpm.FPGrowth](s), NumTrainingRecords: s.NumTrainingRecords}, s.table("data")
	rarity, sets := make([]float64, t.rows), make([][]string, t.rows)
	for row := range t.rows {
		rarity[row], sets[row] = -t.at(row).number("freq"), t.at(row).words("items")
	}
	rows := order(rarity)
	for _, row := range rows {
		if len(sets[row]) == 1 {
			m.Items = append(m.Items, sets[row][0])
		}
	}
	at := frame.IndexOf(m.Items)
	for _, row := range rows {
		var set []int32
		for _, item := range sets[row] {
			k, ok := at[item]
			s.require(ok, "it lacks some itemsets")
			set = append(set, int32(k))
		}
		slices.SortFunc(set, func(a, b int32) int { return cmp.Compare(b, a) })
		m.Sets, m.Freqs = append(m.Sets, set), append(m.Freqs, int64(-rarity[row]))
	}
	return m
}

// words returns a list of texts or numbers as goml reads one: as texts.
func (r record) words(path string) (words []string) {
	if leaf, _, _ := r.span(path); leaf.Numbers == nil {
		return r.texts(path)
	}
	numbers := frame.Column{Type: frame.Float, Floats: r.numbers(path)}
	for i, x := range numbers.Floats {
		if words = append(words, numbers.Text(i)); math.Abs(x) >= 1<<53 {
			r.stage.fail(ml.BadParam("itemsCol", "items that are numbers from 2^53 on are not supported; cast them to text in Spark"))
		}
	}
	return words
}
