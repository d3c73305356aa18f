package expr

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// A function builds a call from arguments whose number has been checked. name is as it was called.
type function struct {
	least, most int
	build       func(name string, args []*Expr) *Expr
}

// many is the most arguments of a function that takes any number.
const many = 1 << 30

var (
	library     = map[string]function{}
	fillLibrary sync.Once
)

func functions() map[string]function {
	fillLibrary.Do(func() {
		defineArithmetic()
		defineLogic()
		defineMath()
		defineText()
		definePatterns()
		defineLists()
		defineDates()
	})
	return library
}

// Names returns the names of the functions and operators.
func Names() []string { return slices.Sorted(maps.Keys(functions())) }

// Has reports whether there is a function or operator of that name, in lower case.
func Has(name string) bool { return functions()[name].build != nil }

// Call returns the call of a function or operator that the library has.
func Call(name string, args ...*Expr) *Expr {
	f := functions()[name]
	CheckCount(name, len(args), f.least, f.most)
	return f.build(name, slices.Clone(args))
}

// CheckCount refuses a call with too few or too many arguments.
func CheckCount(name string, n, least, most int) {
	switch {
	case n >= least && n <= most:
	case least == most:
		Refuse("the arguments of %s must number %d, not %d", name, least, n)
	case most == many:
		Refuse("the arguments of %s must number at least %d, not %d", name, least, n)
	default:
		Refuse("the arguments of %s must number %d to %d, not %d", name, least, most, n)
	}
}

// form defines a function, under each of some names, by how it is built.
func form(names string, least, most int, build func(name string, args []*Expr) *Expr) {
	for name := range strings.FieldsSeq(names) {
		library[name] = function{least, most, build}
	}
}

// define defines a function by its signature, such as "si>s", and the values of its last arguments if they are left out.
func define(names, signature string, run kernel, defaults ...*Expr) {
	params, result, _ := strings.Cut(signature, ">")
	form(names, len(params)-len(defaults), len(params), func(name string, args []*Expr) *Expr {
		args = append(args, defaults[len(defaults)-(len(params)-len(args)):]...)
		for i := range args {
			args[i] = Coerce(args[i], Kind(params[i]), name)
		}
		return apply(name, Kind(result[0]), run, args...)
	})
}

// numeric defines a function of one number that keeps a whole one whole.
func numeric(names string, whole, float kernel) {
	form(names, 1, 1, func(name string, args []*Expr) *Expr {
		if args[0].Kind == Int {
			return apply(name, Int, whole, args[0])
		}
		return withScale(apply(name, Float, float, Coerce(args[0], Float, name)), args[0].scale)
	})
}
