# Pinned from ../more-neurons.yaml.
time: 0.4
nodes:
  stimulus: {output: sin(15*t)}
ensembles:
  cells0:
    n_neurons: 20
    dimensions: 1
    neuron_type:
      type: AdaptiveLIF
      initial_state:
        voltage: {file: arrays.npz, key: cells0.voltage}
    encoders: {file: arrays.npz, key: cells0.encoders}
    eval_points: {file: arrays.npz, key: cells0.eval_points}
    intercepts: {file: arrays.npz, key: cells0.intercepts}
    max_rates: {file: arrays.npz, key: cells0.max_rates}
  cells1:
    n_neurons: 20
    dimensions: 1
    neuron_type: AdaptiveLIFRate
    encoders: {file: arrays.npz, key: cells1.encoders}
    eval_points: {file: arrays.npz, key: cells1.eval_points}
    intercepts: {file: arrays.npz, key: cells1.intercepts}
    max_rates: {file: arrays.npz, key: cells1.max_rates}
  cells2:
    n_neurons: 20
    dimensions: 1
    neuron_type:
      type: SpikingRectifiedLinear
      initial_state:
        voltage: {file: arrays.npz, key: cells2.voltage}
    encoders: {file: arrays.npz, key: cells2.encoders}
    eval_points: {file: arrays.npz, key: cells2.eval_points}
    intercepts: {file: arrays.npz, key: cells2.intercepts}
    max_rates: {file: arrays.npz, key: cells2.max_rates}
  cells3:
    n_neurons: 20
    dimensions: 1
    neuron_type: Tanh
    encoders: {file: arrays.npz, key: cells3.encoders}
    eval_points: {file: arrays.npz, key: cells3.eval_points}
    intercepts: {file: arrays.npz, key: cells3.intercepts}
    max_rates: {file: arrays.npz, key: cells3.max_rates}
  cells4:
    n_neurons: 20
    dimensions: 1
    neuron_type:
      type: RegularSpiking
      base_type: Sigmoid
      initial_state:
        voltage: {file: arrays.npz, key: cells4.voltage}
    encoders: {file: arrays.npz, key: cells4.encoders}
    eval_points: {file: arrays.npz, key: cells4.eval_points}
    intercepts: {file: arrays.npz, key: cells4.intercepts}
    max_rates: {file: arrays.npz, key: cells4.max_rates}
  cells5: {n_neurons: 1, dimensions: 1, neuron_type: Direct}
connections:
- repeat: {i: 6}
  pre: stimulus
  post: cells{i}
probes:
  decoded{i}:
    repeat: {i: 6}
    target: cells{i}
    synapse: 0.01
