package function

import "math"

var trigonometricFunctions = []definition{
	ofAngle("sin", math.Sin, "The sine of x radians.", "0.479"),
	ofAngle("cos", math.Cos, "The cosine.", "0.878"),
	ofAngle("tan", math.Tan, "The tangent.", "0.546"),
	ofAngle("cot", func(x float64) float64 { return 1 / math.Tan(x) }, "The cotangent.", "1.83"),
	ofAngle("asin", math.Asin, "The angle, in radians, whose sine is x.", "0.524"),
	ofAngle("acos", math.Acos, "The angle whose cosine is x.", "1.047"),
	ofAngle("atan", math.Atan, "The angle whose tangent is x.", "0.464"),
	{
		name: "atan2", forms: one("y DOUBLE, x DOUBLE", ofDoubles(math.Atan2)),
		summary: "The angle from the x axis to the point, from -π to π.",
		example: "degrees(atan2(1, -1))", result: "135",
	},
	ofAngle("sinh", math.Sinh, "The hyperbolic sine.", "0.521"),
	ofAngle("cosh", math.Cosh, "The hyperbolic cosine.", "1.128"),
	ofAngle("tanh", math.Tanh, "The hyperbolic tangent.", "0.462"),
	ofAngle("degrees", func(x float64) float64 { return x * (180 / math.Pi) }, "x radians in degrees.", "28.648"),
	ofAngle("radians", func(x float64) float64 { return x * (math.Pi / 180) }, "x degrees in radians.", "0.009"),
}

// ofAngle defines a function of one DOUBLE; atHalf is its rounded value at 0.5.
func ofAngle(name string, of func(float64) float64, summary, atHalf string) definition {
	return definition{name: name, forms: one("x DOUBLE", ofDouble(of)), summary: summary, example: "round(" + name + "(0.5), 3)", result: atHalf}
}
