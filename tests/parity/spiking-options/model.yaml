# Pinned from ../spiking-options.yaml.
time: 0.2
defaults:
  ensemble: {n_eval_points: 40}
nodes:
  stimulus: {output: sin(40*t)}
ensembles:
  cells0:
    n_neurons: 6
    dimensions: 1
    max_rates: {file: arrays.npz, key: cells0.max_rates}
    neuron_type:
      type: SpikingRectifiedLinear
      amplitude: 0.1
      initial_state:
        voltage: {file: arrays.npz, key: cells0.voltage}
    encoders: {file: arrays.npz, key: cells0.encoders}
    eval_points: {file: arrays.npz, key: cells0.eval_points}
    intercepts: {file: arrays.npz, key: cells0.intercepts}
  cells1:
    n_neurons: 6
    dimensions: 1
    neuron_type:
      type: AdaptiveLIF
      tau_n: 0.1
      inc_n: 0.05
      tau_rc: 0.03
      min_voltage: -0.5
      amplitude: 0.5
      initial_state:
        adaptation: {file: arrays.npz, key: cells1.adaptation}
        voltage: {file: arrays.npz, key: cells1.voltage}
    encoders: {file: arrays.npz, key: cells1.encoders}
    eval_points: {file: arrays.npz, key: cells1.eval_points}
    intercepts: {file: arrays.npz, key: cells1.intercepts}
    max_rates: {file: arrays.npz, key: cells1.max_rates}
  cells2:
    n_neurons: 6
    dimensions: 1
    neuron_type:
      type: RegularSpiking
      base_type: Tanh
      amplitude: 3
      initial_state:
        voltage: {file: arrays.npz, key: cells2.voltage}
    encoders: {file: arrays.npz, key: cells2.encoders}
    eval_points: {file: arrays.npz, key: cells2.eval_points}
    intercepts: {file: arrays.npz, key: cells2.intercepts}
    max_rates: {file: arrays.npz, key: cells2.max_rates}
  cells3:
    n_neurons: 6
    dimensions: 1
    neuron_type:
      type: RegularSpiking
      base_type: {type: LIFRate, amplitude: 2}
      initial_state:
        voltage: {file: arrays.npz, key: cells3.voltage}
    encoders: {file: arrays.npz, key: cells3.encoders}
    eval_points: {file: arrays.npz, key: cells3.eval_points}
    intercepts: {file: arrays.npz, key: cells3.intercepts}
    max_rates: {file: arrays.npz, key: cells3.max_rates}
  cells4:
    n_neurons: 6
    dimensions: 1
    neuron_type:
      type: RegularSpiking
      base_type: AdaptiveLIFRate
      initial_state:
        voltage: {file: arrays.npz, key: cells4.voltage}
    encoders: {file: arrays.npz, key: cells4.encoders}
    eval_points: {file: arrays.npz, key: cells4.eval_points}
    intercepts: {file: arrays.npz, key: cells4.intercepts}
    max_rates: {file: arrays.npz, key: cells4.max_rates}
connections:
- repeat: {i: 5}
  pre: stimulus
  post: cells{i}
probes:
  spikes{i}:
    repeat: {i: 5}
    target: cells{i}.neurons
  voltage{i}:
    repeat: {i: 5}
    target: cells{i}.neurons
    attr: voltage
  decoded{i}:
    repeat: {i: 5}
    target: cells{i}
    synapse: 0.01
  adaptation: {target: cells1.neurons, attr: adaptation}
  refractory: {target: cells1.neurons, attr: refractory_time}
  wrapped_adaptation: {target: cells4.neurons, attr: adaptation}
