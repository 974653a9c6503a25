# Pinned from ../rate-options.yaml.
time: 0.15
defaults:
  ensemble:
    n_eval_points: 40
    max_rates: {type: Uniform, low: 120, high: 180}
nodes:
  stimulus: {output: '[sin(40*t), cos(25*t)]'}
ensembles:
  cells0:
    n_neurons: 7
    dimensions: 2
    neuron_type: {type: RectifiedLinear, amplitude: 0.01}
    encoders: {file: arrays.npz, key: cells0.encoders}
    eval_points: {file: arrays.npz, key: cells0.eval_points}
    intercepts: {file: arrays.npz, key: cells0.intercepts}
    max_rates: {file: arrays.npz, key: cells0.max_rates}
  cells1:
    n_neurons: 7
    dimensions: 2
    neuron_type: {type: Sigmoid, tau_ref: 0.005}
    encoders: {file: arrays.npz, key: cells1.encoders}
    eval_points: {file: arrays.npz, key: cells1.eval_points}
    intercepts: {file: arrays.npz, key: cells1.intercepts}
    max_rates: {file: arrays.npz, key: cells1.max_rates}
  cells2:
    n_neurons: 7
    dimensions: 2
    neuron_type: {type: Tanh, tau_ref: 0.004}
    encoders: {file: arrays.npz, key: cells2.encoders}
    eval_points: {file: arrays.npz, key: cells2.eval_points}
    intercepts: {file: arrays.npz, key: cells2.intercepts}
    max_rates: {file: arrays.npz, key: cells2.max_rates}
  cells3:
    n_neurons: 7
    dimensions: 2
    neuron_type: {type: LIFRate, tau_rc: 0.04, tau_ref: 0.001, amplitude: 2}
    encoders: {file: arrays.npz, key: cells3.encoders}
    eval_points: {file: arrays.npz, key: cells3.eval_points}
    intercepts: {file: arrays.npz, key: cells3.intercepts}
    max_rates: {file: arrays.npz, key: cells3.max_rates}
  cells4:
    n_neurons: 7
    dimensions: 2
    neuron_type:
      type: AdaptiveLIFRate
      tau_n: 0.05
      inc_n: 0.03
      amplitude: 0.5
      initial_state:
        adaptation: {file: arrays.npz, key: cells4.adaptation}
    encoders: {file: arrays.npz, key: cells4.encoders}
    eval_points: {file: arrays.npz, key: cells4.eval_points}
    intercepts: {file: arrays.npz, key: cells4.intercepts}
    max_rates: {file: arrays.npz, key: cells4.max_rates}
connections:
- repeat: {i: 5}
  pre: stimulus
  post: cells{i}
probes:
  rates{i}:
    repeat: {i: 5}
    target: cells{i}.neurons
  decoded{i}:
    repeat: {i: 5}
    target: cells{i}
  adaptation: {target: cells4.neurons, attr: adaptation}
