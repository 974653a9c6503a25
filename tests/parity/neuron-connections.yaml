# Connections from and to spiking neurons, with and without decoders and synapses.
time: 0.2
params:
  mix: {shape: [12, 17], formula: 0.0004*cos(i*j + i)}
nodes:
  stimulus: {output: sin(30*t)}
  total: {size_in: 1}
ensembles:
  a: {n_neurons: 17, dimensions: 1, n_eval_points: 50}
  b: {n_neurons: 12, dimensions: 2, n_eval_points: 50, radius: 2}
  c: {n_neurons: 12, dimensions: 1, n_eval_points: 50}
connections:
  - {pre: stimulus, post: a}
  - {pre: a.neurons, post: b.neurons, transform: mix}
  - {pre: b.neurons, post: b.neurons, transform: -0.0003, synapse: 0.002}
  - {pre: "a.neurons[:2]", post: b, transform: 0.002, synapse: {type: Alpha, tau: 0.003}}
  - {pre: b.neurons, post: c.neurons, transform: 0.0005, synapse: none}
  - {pre: a, post: "c.neurons[2:5]", function: x**2, transform: [[-1], [0.5], [1]]}
  - {pre: "c.neurons[:3]", post: total, transform: [[1, 2, 3]], synapse: 0}
probes:
  b_spikes: b.neurons
  c_spikes: c.neurons
  c_current: {target: c.neurons, attr: input}
  smoothed: {target: "a.neurons[:4]", synapse: 0.02}
  total: total
