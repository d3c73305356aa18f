package classification

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/internal/param"
	"github.com/goml/goml/ml"
	"github.com/goml/goml/ml/internal/tally"
	"github.com/goml/goml/rdd"
)

func init() {
	ml.RegisterEstimator(OneVsRest.Fit, "Tells many classes apart with one two-class model for each, against all the others.")
	rdd.Register[classIndicator]()
}

// OneVsRest fits its Classifier once for each class, and predicts the class whose model gives the highest raw score.
// It sets the Classifier's columns itself.
type OneVsRest struct {
	FeaturesCol      string `default:"features" reads:"vector" doc:"The column of feature vectors."`
	LabelCol         string `default:"label" reads:"label" doc:"The column of labels: class indices, -1 and 1, booleans or text."`
	WeightCol        string `reads:"weight" doc:"A column of row weights."`
	RawPredictionCol string `default:"rawPrediction" writes:"vector" doc:"The column of each class's raw score against the rest."`
	PredictionCol    string `default:"prediction" writes:"any" doc:"The column of predicted labels."`

	Classifier    ml.Estimator `required:"true" nests:"featuresCol,labelCol,rawPredictionCol" cbor:"-" doc:"The stage to fit for each class, without its columns and thresholds."`
	PositiveLabel string       `doc:"Of two classes, the one that the areas under curves are about, and whose scores come second; by default the later in sorted order."`
}

// Validate refuses the classifier's parameters that would have no effect.
func (o OneVsRest) Validate() error {
	inner := reflect.ValueOf(o.Classifier)
	if inner.Kind() != reflect.Struct {
		return nil // which resolving has reported
	}
	var faults []error
	if _, weighs := param.Find(inner.Type(), "weightCol"); o.WeightCol != "" && !weighs {
		faults = append(faults, ml.BadParam("weightCol", "%s takes no weights; remove it", ml.TypeName(o.Classifier)))
	}
	for _, p := range param.Of(inner.Type()) {
		given := inner.Field(p.Index)
		is := func(v reflect.Value) bool { return reflect.DeepEqual(given.Interface(), v.Interface()) }
		switch own, shared := param.Find(reflect.TypeOf(o), p.Name); {
		case given.IsZero() || p.Default != "" && is(p.DefaultValue()) || shared && is(reflect.ValueOf(o).Field(own.Index)):
		case shared:
			faults = append(faults, ml.BadParam("classifier."+p.Name, "belongs to OneVsRest itself; move it there"))
		case p.Reads != nil || p.Writes != "" || p.Name == "threshold" || p.Name == "thresholds":
			faults = append(faults, ml.BadParam("classifier."+p.Name, "has no effect, as OneVsRest only compares raw scores; remove it"))
		}
	}
	return errors.Join(faults...)
}

// Fit learns a model for each class.
func (o OneVsRest) Fit(ctx context.Context, data frame.Frame) (*OneVsRestModel, error) {
	o, err := ml.Prepare(o, data.Schema())
	if err != nil {
		return nil, err
	}
	if data, err = data.Select(slices.Compact(slices.Sorted(slices.Values(ml.InputColumns(o))))...); err != nil {
		return nil, err
	}
	data = data.Cache() // the stages before run once, not once a class
	defer data.Unpersist()
	m := &OneVsRestModel{Params: o}
	if m.Classes, err = classesOf(ctx, data, o.LabelCol, o.PositiveLabel); err != nil {
		return nil, err
	}
	m.Features, _ = data.Schema().Field(o.FeaturesCol)
	for k := range m.Classes.Len() {
		indicator := classIndicator{o.LabelCol, fmt.Sprintf("%s is %s", o.LabelCol, m.Classes.Name(k)), m.Classes.Labels, k}
		rows, err := data.Transform(indicator)
		if err != nil {
			return nil, err
		}
		observer := ml.ObserverOf(ctx)
		observer.Warning = func(message string) { ml.Warn(ctx, "class %q: %s", m.Classes.Name(k), message) }
		model, err := o.binary(indicator.out).FitStage(ml.WithObserver(ctx, observer), rows)
		if bad, ok := errors.AsType[*ml.ParamError](err); ok && bad.Name != "" {
			return nil, ml.BadParam("classifier."+bad.Name, "%s", bad.Reason)
		} else if err != nil {
			return nil, err
		}
		m.Models = append(m.Models, model)
	}
	m.history = m.jointHistory()
	return m, nil
}

// FitStage implements [ml.Estimator].
func (o OneVsRest) FitStage(ctx context.Context, data frame.Frame) (ml.Transformer, error) {
	return o.Fit(ctx, data)
}

// binary returns the classifier for a boolean label.
func (o OneVsRest) binary(label string) ml.Estimator {
	v := reflect.New(reflect.TypeOf(o.Classifier)).Elem()
	v.Set(reflect.ValueOf(o.Classifier))
	texts := map[string]string{"featuresCol": o.FeaturesCol, "labelCol": label, "weightCol": o.WeightCol, "positiveLabel": ""}
	for _, p := range param.Of(v.Type()) {
		if text, ok := texts[p.Name]; ok {
			v.Field(p.Index).SetString(text)
		} else if p.Writes != "" && p.Default != "" {
			v.Field(p.Index).SetString(o.innerColumn(p.Name))
		}
	}
	return v.Interface().(ml.Estimator)
}

// innerColumn names an output of the models, apart from any column that they read.
func (o OneVsRest) innerColumn(parameter string) string { return o.FeaturesCol + " " + parameter }

// A classIndicator adds the boolean column of whether a row is of one class.
type classIndicator struct {
	label, out string
	labels     []string
	class      int
}

func (c classIndicator) Bind(frame.Schema) ([]frame.Op, error) {
	index := tally.Indexer(c.label, c.labels)
	return []frame.Op{{In: []string{c.label}, Out: frame.Field{Name: c.out, Type: frame.Bool}, Apply: func(out *frame.Column, in []*frame.Column, n int) error {
		classes, err := index(in[0], n)
		out.ResetBools(n)
		for i, k := range classes {
			out.Bools[i] = int(k) == c.class
		}
		return err
	}}}, nil
}
