# Has array-valued parameters, sampled arrays, a learning rule and noise.
seed: 3
params:
  vocabulary: {type: Gaussian, mean: 0, std: 0.5, shape: 2}
  encoders: [[1], [-1], [1], [-1]]
  bias: [1.5, 2, 2.5, 3]
  decoders: [[0.001], [-0.002], [0.003], [-0.004]]
  intercepts: {type: Uniform, low: -0.8, high: 0.8}
  max_rates: {type: Uniform, low: 100, high: 200}
  point_count: 200
nodes:
  input: {output: vocabulary*sin(20*t)}
  error: {size_in: 1}
  output: {size_in: 2}
ensembles:
  sampled:
    n_neurons: 16
    dimensions: 2
    intercepts: intercepts
    max_rates: max_rates
    n_eval_points: point_count
    noise: {type: FilteredNoise, scale: false}
  explicit: {n_neurons: 4, dimensions: 1, encoders: encoders, gain: 2, bias: bias}
connections:
  - {pre: input, post: sampled, transform: [[1, 0.5], [-0.5, 1]]}
  - {name: product, pre: sampled, post: explicit, function: "x[0]*x[1]"}
  - {name: given, pre: explicit, post: "output[0]", solver: {type: NoSolver, values: decoders}}
  - {name: learned, pre: "sampled[0]", post: "output[1]", learning_rule_type: {type: PES, learning_rate: 1e-3}}
  - {pre: "output[1]", post: error}
  - {pre: "input[1]", post: error, transform: -1}
  - {pre: error, post: learned.learning_rule}
probes:
  output: output
  value: {target: sampled, synapse: 0.01}
