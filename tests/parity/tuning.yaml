# Explicit gains and biases, unnormalized encoders, and probes of an ensemble's input.
time: 0.1
defaults:
  ensemble: {neuron_type: LIFRate, n_eval_points: 60}
nodes:
  stimulus: {output: "[2*sin(50*t), 1.5*cos(30*t)]"}
ensembles:
  given: {n_neurons: 4, dimensions: 2, radius: 3, gain: [1, 2, 5, 9], bias: [1.5, 0.5, -1, 3]}
  stretched: {n_neurons: 3, dimensions: 2, radius: 2, normalize_encoders: false, encoders: [[2, 0], [0.5, -0.5], [-1, 3]]}
connections:
  - {pre: stimulus, post: given}
  - {pre: given, post: stretched, synapse: 0.01}
  - {pre: "stimulus[0]", post: "stretched[1]", transform: 0.5, synapse: none}
probes:
  given_rates: given.neurons
  stretched_rates: stretched.neurons
  input: {target: stretched, attr: input}
  filtered_input: {target: stretched, attr: input, synapse: 0.01}
  sliced_input: {target: "stretched[1]", attr: input}
  encoders: {target: stretched, attr: scaled_encoders, sample_every: 0.05}
  decoded: stretched
