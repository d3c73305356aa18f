package sparkml

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/classification"
	"github.com/goml/goml/ml/regression"
	"github.com/goml/goml/ml/tree"
)

var treeConverters = map[string]converter{
	"DecisionTreeClassificationModel": func(s *stage) ml.Transformer {
		p, classes := params[classification.DecisionTreeClassifier](s), s.classes(s.NumClasses)
		return &classification.DecisionTreeClassificationModel{Params: p, Classes: classes, Ensemble: s.ensemble(p.FeaturesCol, single, classes.Len())}
	},
	"RandomForestClassificationModel": func(s *stage) ml.Transformer {
		p, classes := params[classification.RandomForestClassifier](s), s.classes(s.NumClasses)
		return &classification.RandomForestClassificationModel{Params: p, Classes: classes, Ensemble: s.ensemble(p.FeaturesCol, forest, classes.Len())}
	},
	"GBTClassificationModel": func(s *stage) ml.Transformer {
		p := params[classification.GBTClassifier](s)
		return &classification.GBTClassificationModel{Params: p, Classes: s.classes(2), Ensemble: s.ensemble(p.FeaturesCol, boosted, 1)}
	},
	"DecisionTreeRegressionModel": func(s *stage) ml.Transformer {
		p := params[regression.DecisionTreeRegressor](s)
		return &regression.DecisionTreeRegressionModel{Params: p, Ensemble: s.ensemble(p.FeaturesCol, single, 1)}
	},
	"RandomForestRegressionModel": func(s *stage) ml.Transformer {
		p := params[regression.RandomForestRegressor](s)
		return &regression.RandomForestRegressionModel{Params: p, Ensemble: s.ensemble(p.FeaturesCol, forest, 1)}
	},
	"GBTRegressionModel": func(s *stage) ml.Transformer {
		p := params[regression.GBTRegressor](s)
		return &regression.GBTRegressionModel{Params: p, Ensemble: s.ensemble(p.FeaturesCol, boosted, 1)}
	},
}

// A grouping is how a model combines its trees.
type grouping int

const (
	single grouping = iota
	forest
	boosted
)

// A grove is an ensemble that is being read.
type grove struct {
	tree.Ensemble
	*stage
	prefix   string // of a node's fields
	variance bool
}

// ensemble reads trees that give so many scores: a number, or a weight for each class.
func (s *stage) ensemble(features string, how grouping, scores int) tree.Ensemble {
	g := grove{stage: s, variance: how == single && scores == 1}
	g.Features, g.Base, g.Boosted = s.takes(features, s.NumFeatures), make([]float64, scores), how == boosted
	scales := []float64{1}
	if how != single {
		g.prefix, scales = "nodeData.", nil
		t, id, weight := s.table("treesMetadata"), "treeID", "weights"
		if t.first.leaves[id] == nil { // Spark 4.1 leaves them unnamed
			id, weight = "_1", "_3"
		}
		for _, d := range t.sortedBy(id) {
			scales = append(scales, d.number(weight))
		}
		s.require(len(scales) == s.NumTrees, "it lacks some trees")
	}
	t, nodes := s.table("data"), make([][]record, len(scales))
	for row := 0; row < t.rows && s.err == nil; row++ {
		id := 0.0
		if how != single {
			id = t.at(row).number("treeID")
		}
		if s.require(isIndex(id, len(nodes)), "a node is of no tree") {
			nodes[int(id)] = append(nodes[int(id)], t.at(row))
		}
	}
	for i := 0; i < len(scales) && s.err == nil; i++ {
		switch {
		case how == forest && scores == 1: // a forest's weights are not used: it takes the mean, or adds up votes
			scales[i] = 1 / float64(len(scales))
		case how == forest:
			scales[i] = 1
		}
		g.Trees = append(g.Trees, g.tree(nodes[i], scales[i]))
	}
	return g.Ensemble
}

// tree lays out the nodes level by level, so that the two children of each are neighbours.
func (g *grove) tree(nodes []record, scale float64) tree.Tree {
	t, byID := tree.Tree{Scale: scale}, make(map[int]record, len(nodes))
	for _, d := range nodes {
		byID[d.int(g.prefix+"id")] = d
	}
	for ids := []int{0}; t.Len() < len(ids); {
		d, ok := byID[ids[t.Len()]]
		if delete(byID, ids[t.Len()]); !g.require(ok, "a tree lacks some nodes") {
			break
		}
		if left := d.int(g.prefix + "leftChild"); left >= 0 {
			g.addSplit(&t, d, len(ids))
			ids = append(ids, left, d.int(g.prefix+"rightChild"))
		} else {
			addNode(&t, 0, 0, 0, nil, false)
		}
		g.addValues(&t, d)
	}
	if !slices.ContainsFunc(t.Categories, func(c []int32) bool { return c != nil }) {
		t.Categories = nil
	}
	return t
}

func addNode(t *tree.Tree, left, feature int, threshold float64, categories []int32, missingLeft bool) {
	t.Left, t.Feature, t.Threshold = append(t.Left, int32(left)), append(t.Feature, int32(feature)), append(t.Threshold, threshold)
	t.Categories, t.MissingLeft = append(t.Categories, categories), append(t.MissingLeft, missingLeft)
}

// addSplit follows Spark, where NaN is not below a threshold, and an unknown category goes to the side that has more.
func (g *grove) addSplit(t *tree.Tree, d record, left int) {
	j, arity, test := d.number(g.prefix+"split.featureIndex"), d.int(g.prefix+"split.numCategories"), d.numbers(g.prefix+"split.leftCategoriesOrThreshold")
	switch {
	case !g.require(isIndex(j, g.size) && arity <= maxCategories && (arity > 0 || len(test) == 1), "a tree has a test that is none"):
	case arity > 0:
		if g.Features.Arity == nil {
			g.Features.Arity = make([]int, g.size)
		}
		g.Features.Arity[int(j)] = arity
		addNode(t, left, int(j), 0, as[int32](slices.Sorted(slices.Values(test))), len(test) > arity/2)
	default:
		addNode(t, left, int(j), test[0], nil, false)
	}
}

// addValues reads a node's statistics: the weight of each class or, for numbers, the weight, sum and sum of squares.
func (g *grove) addValues(t *tree.Tree, d record) {
	stats, weight := d.numbers(g.prefix+"impurityStats"), 0.0
	switch classes := len(g.Base); {
	case !g.require(len(stats) == classes && classes > 1 || len(stats) == 3 && classes == 1, "a node's statistics do not fit the labels"):
		return
	case classes > 1:
		t.Value, weight = append(t.Value, stats...), floats.Sum(stats)
	default:
		t.Value, weight = append(t.Value, d.number(g.prefix+"prediction")), stats[0]
	}
	if g.variance {
		t.Variance = append(t.Variance, (stats[2]-stats[1]*stats[1]/weight)/weight)
	}
	t.Weight, t.Gain = append(t.Weight, weight), append(t.Gain, max(d.number(g.prefix+"gain"), 0)*weight) // a leaf's is −1
}
