# Multiplication: a two-dimensional ensemble represents both factors, and its decoders compute their
# product.
time: 2
params: {n: 400}

nodes:
  a: {output: sin(2*pi*t)}
  b: {output: {type: Piecewise, data: {0: 0.8, 1: -0.5}}}
ensembles:
  factors: {n_neurons: n, dimensions: 2, radius: sqrt(2)}  # large enough for the corner (1, 1)
  result: {n_neurons: 100, dimensions: 1}
connections:
  - {pre: a, post: "factors[0]"}
  - {pre: b, post: "factors[1]"}
  - {pre: factors, post: result, function: "x[0]*x[1]"}
probes:
  a: a
  b: b
  product: {target: result, synapse: 0.01}
