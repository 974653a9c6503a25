# Pinned from ../product.yaml.
time: 0.5
nodes:
  stimulus: {output: '[sin(9*t), 0.8 if t < 0.25 else -0.5]'}
ensembles:
  pair:
    n_neurons: 120
    dimensions: 2
    radius: 1.5
    encoders: {file: arrays.npz, key: pair.encoders}
    eval_points: {file: arrays.npz, key: pair.eval_points}
    intercepts: {file: arrays.npz, key: pair.intercepts}
    max_rates: {file: arrays.npz, key: pair.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: pair.voltage}
  result:
    n_neurons: 60
    dimensions: 1
    encoders: {file: arrays.npz, key: result.encoders}
    eval_points: {file: arrays.npz, key: result.eval_points}
    intercepts: {file: arrays.npz, key: result.intercepts}
    max_rates: {file: arrays.npz, key: result.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: result.voltage}
connections:
- {pre: 'stimulus[0]', post: 'pair[1]'}
- {pre: 'stimulus[-1]', post: 'pair[0]', synapse: 0.02}
- {pre: pair, post: result, function: 'x[0]*x[1]', transform: -0.9}
probes:
  decoded: {target: result, synapse: 0.01}
  spikes: result.neurons
  voltage: {target: 'result.neurons[:5]', attr: voltage}
