# Pinned from ../rate-types.yaml.
time: 0.5
defaults:
  connection:
    solver: {type: LstsqL2, reg: 0.01}
nodes:
  ramp: {output: 4*t - 1}
  out: {size_in: 3}
ensembles:
  relu_cells:
    n_neurons: 10
    dimensions: 1
    neuron_type: ReLU
    encoders: {file: arrays.npz, key: relu_cells.encoders}
    eval_points: {file: arrays.npz, key: relu_cells.eval_points}
    intercepts: {file: arrays.npz, key: relu_cells.intercepts}
    max_rates: {file: arrays.npz, key: relu_cells.max_rates}
  sigmoid_cells:
    n_neurons: 10
    dimensions: 1
    neuron_type: Sigmoid
    encoders: {file: arrays.npz, key: sigmoid_cells.encoders}
    eval_points: {file: arrays.npz, key: sigmoid_cells.eval_points}
    intercepts: {file: arrays.npz, key: sigmoid_cells.intercepts}
    max_rates: {file: arrays.npz, key: sigmoid_cells.max_rates}
  lif_cells:
    n_neurons: 10
    dimensions: 1
    neuron_type: LIFRate
    encoders: {file: arrays.npz, key: lif_cells.encoders}
    eval_points: {file: arrays.npz, key: lif_cells.eval_points}
    intercepts: {file: arrays.npz, key: lif_cells.intercepts}
    max_rates: {file: arrays.npz, key: lif_cells.max_rates}
connections:
- {pre: ramp, post: relu_cells, synapse: none}
- {pre: ramp, post: sigmoid_cells, synapse: none}
- {pre: ramp, post: lif_cells, synapse: none}
- {pre: relu_cells, post: 'out[0]', function: x**4 - x**3 - x**2, synapse: none}
- {pre: sigmoid_cells, post: 'out[1]', function: x**4 - x**3 - x**2, synapse: none}
- {pre: lif_cells, post: 'out[2]', function: x**4 - x**3 - x**2, synapse: none}
probes: {decoded: out, rates: lif_cells.neurons}
