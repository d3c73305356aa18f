package ml

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/goml/goml/frame"
	"github.com/goml/goml/rdd"
)

// Role is the part that a registered type plays.
type Role string

// The roles.
const (
	RoleEstimator   Role = "estimator"
	RoleTransformer Role = "transformer"
	RoleEvaluator   Role = "evaluator"
	RoleModel       Role = "model"
)

// A Kind is a registered type. Pipeline files and model files know it by its Go name.
type Kind struct {
	Name string
	Role Role
	Doc  string
	Type reflect.Type // a struct or, for a model, usually a pointer to one
}

var registry = struct {
	sync.RWMutex
	kinds map[string]Kind
}{kinds: map[string]Kind{}}

// RegisterEstimator makes an estimator usable in pipeline files, and its model in model files and other processes.
// Call it from an init function, with the Fit method expression: RegisterEstimator(KMeans.Fit, "…").
// A model is saved by its exported fields.
func RegisterEstimator[E Estimator, M Transformer](_ func(E, context.Context, frame.Frame) (M, error), doc string) {
	register[E](RoleEstimator, doc)
	register[M](RoleModel, "")
}

// RegisterTransformer is [RegisterEstimator] for a stage that learns nothing.
func RegisterTransformer[T Transformer](doc string) {
	register[T](RoleTransformer, doc)
	rdd.Register[*T]() // a pointer to the stage is a transformer too
}

// RegisterModel is [RegisterEstimator] for a model that no estimator returns, but a transformer becomes in training.
func RegisterModel[M Transformer]() { register[M](RoleModel, "") }

// RegisterEvaluator makes an evaluator usable in pipeline files.
func RegisterEvaluator[E Evaluator](doc string) { register[E](RoleEvaluator, doc) }

func register[T any](role Role, doc string) {
	t := reflect.TypeFor[T]()
	kind := Kind{Name: nameOf(t), Role: role, Doc: doc, Type: t}
	registry.Lock()
	defer registry.Unlock()
	if old, taken := registry.kinds[kind.Name]; taken && old.Type != t {
		panic(fmt.Sprintf("ml: %v cannot be registered: %v has its name", t, old.Type))
	}
	registry.kinds[kind.Name] = kind
	rdd.Register[T]()
}

func nameOf(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Name()
}

// TypeName returns the name of a stage's, model's or evaluator's type, such as "KMeans".
func TypeName(v any) string { return nameOf(reflect.TypeOf(v)) }

// Lookup returns the registered type of the given name.
func Lookup(name string) (Kind, bool) {
	registry.RLock()
	defer registry.RUnlock()
	kind, ok := registry.kinds[name]
	return kind, ok
}

// Kinds returns the registered types that have one of the roles, by name.
func Kinds(roles ...Role) []Kind {
	registry.RLock()
	defer registry.RUnlock()
	all := slices.SortedFunc(maps.Values(registry.kinds), func(a, b Kind) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(all, func(k Kind) bool { return !slices.Contains(roles, k.Role) })
}
