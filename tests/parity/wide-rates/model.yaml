# Pinned from ../wide-rates.yaml.
time: 0.08
params:
  phase:
    shape: [18]
    formula: i*i
  mix:
    shape: [18, 18]
    formula: 0.1*sin(i*j + j)
nodes:
  stimulus: {output: 0.2*sin(phase + 50*t)}
ensembles:
  wide:
    n_neurons: 210
    dimensions: 18
    neuron_type: LIFRate
    encoders: {file: arrays.npz, key: wide.encoders}
    eval_points: {file: arrays.npz, key: wide.eval_points}
    intercepts: {file: arrays.npz, key: wide.intercepts}
    max_rates: {file: arrays.npz, key: wide.max_rates}
connections:
- {pre: stimulus, post: wide}
- {pre: wide, post: wide, transform: mix, synapse: 0.02}
probes: {decoded: wide}
