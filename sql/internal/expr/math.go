package expr

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
)

func defineMath() {
	for names, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp, "expm1": math.Expm1, "rint": math.RoundToEven,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
		"radians": func(x float64) float64 { return x * (math.Pi / 180) },
		"sign signum": func(x float64) float64 {
			if x == 0 || math.IsNaN(x) {
				return x
			}
			return math.Copysign(1, x)
		},
	} {
		define(names, "f>f", total(f))
	}
	define("ln", "f>f", logarithm(math.Log, 0))
	define("log2", "f>f", logarithm(math.Log2, 0))
	define("log1p", "f>f", logarithm(math.Log1p, -1))
	define("log10", "f>f", logarithm(func(x float64) float64 {
		y := math.Log10(x)
		if whole := math.Round(y); math.Abs(whole) < 300 && math.Pow10(int(whole)) == x { // Go gives 2.9999999999999996 for 1000
			return whole
		}
		return y
	}, 0))
	form("log", 1, 2, func(name string, a []*Expr) *Expr {
		if len(a) == 1 {
			return Call("ln", a...)
		}
		return apply(name, Float, total2(func(base, x float64) float64 { return x / base }), Call("ln", a[0]), Call("ln", a[1]))
	})
	define("pow power", "ff>f", total2(func(x, y float64) float64 {
		switch {
		case y == 2:
			return x * x
		case math.Abs(x) == 1 && math.IsNaN(y-y): // Java, unlike Go
			return math.NaN()
		}
		return math.Pow(x, y)
	}))
	define("atan2", "ff>f", total2(func(y, x float64) float64 { return math.Atan2(y+0, x+0) }))
	define("hypot", "ff>f", total2(math.Hypot))
	form("pi", 0, 0, func(string, []*Expr) *Expr { return Decimal(math.Pi, 0) })
	form("e", 0, 0, func(string, []*Expr) *Expr { return Decimal(math.E, 0) })
	form("floor", 1, 1, toWhole(math.Floor))
	form("ceil ceiling", 1, 1, toWhole(math.Ceil))
	form("round bround", 1, 2, rounding)
	form("boolean tinyint smallint int bigint float double decimal string date timestamp", 1, 1, func(name string, a []*Expr) *Expr {
		return CastTo(a[0], name, nil, false)
	})
}

// logarithm is null outside its domain.
func logarithm(log func(float64) float64, least float64) kernel {
	return one(func(x float64) (float64, error) {
		if x <= least {
			return 0, errNull
		}
		return log(x), nil
	})
}

// toWhole converts as Java does: NaN is 0, and what is too large is the largest.
func toWhole(f func(float64) float64) func(string, []*Expr) *Expr {
	return func(name string, a []*Expr) *Expr {
		if a[0].Kind == Int {
			return a[0]
		}
		return apply(name, Int, total(func(x float64) int64 {
			switch {
			case math.IsNaN(x):
				return 0
			case x >= 1<<63:
				return math.MaxInt64
			}
			return int64(max(f(x), -1<<63))
		}), Coerce(a[0], Float, name))
	}
}

func rounding(name string, a []*Expr) *Expr {
	const farthest = 400
	places, toEven := 0, name == "bround"
	if len(a) == 2 {
		places = int(min(max(a[1].Whole("the number of places of "+name), -farthest), farthest))
	}
	op := fmt.Sprint(name, places)
	switch {
	case a[0].Kind != Int:
		rounded := apply(op, Float, total(func(x float64) float64 { return round(x, places, toEven) }), Coerce(a[0], Float, name))
		return withScale(rounded, max(min(a[0].scale, places), 0))
	case places >= 0:
		return a[0]
	}
	return apply(op, Int, one(func(n int64) (int64, error) {
		if whole := roundExactly(big.NewRat(n, 1), places, toEven).Num(); whole.IsInt64() {
			return whole.Int64(), nil
		}
		return 0, errOverflow
	}), a[0])
}

// round rounds the shortest decimal that reads as x, as Spark does, so 2.675 goes up although its float is below it.
func round(x float64, places int, toEven bool) float64 {
	const exactPowers = 22
	if math.IsNaN(x - x) {
		return x
	}
	if unit := math.Pow10(places); places >= 0 && places <= exactPowers && math.Abs(x*unit) < 1e14 {
		size := math.Abs(x)
		units := math.Floor(size * unit)
		if half := (units + 0.5) / unit; size > half || size == half && (!toEven || int64(units)%2 == 1) {
			units++
		}
		return math.Copysign(units/unit, x) + 0
	}
	written, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	x, _ = roundExactly(written, places, toEven).Float64()
	return x
}

func roundExactly(x *big.Rat, places int, toEven bool) *big.Rat {
	unit, _ := new(big.Rat).SetString("1e" + strconv.Itoa(places))
	x.Mul(x, unit)
	units, rest := new(big.Int).QuoRem(x.Num(), x.Denom(), new(big.Int))
	if side := rest.Lsh(rest, 1).CmpAbs(x.Denom()); side > 0 || side == 0 && (!toEven || units.Bit(0) == 1) {
		units.Add(units, big.NewInt(int64(x.Sign())))
	}
	return x.Quo(x.SetInt(units), unit)
}
