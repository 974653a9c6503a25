# Each rate neuron type with nondefault parameters.
time: 0.15
defaults:
  ensemble: {n_eval_points: 40, max_rates: {type: Uniform, low: 120, high: 180}}
nodes:
  stimulus: {output: "[sin(40*t), cos(25*t)]"}
ensembles:
  cells0: {n_neurons: 7, dimensions: 2, neuron_type: {type: RectifiedLinear, amplitude: 0.01}}
  cells1: {n_neurons: 7, dimensions: 2, neuron_type: {type: Sigmoid, tau_ref: 0.005}}
  cells2: {n_neurons: 7, dimensions: 2, neuron_type: {type: Tanh, tau_ref: 0.004}}
  cells3: {n_neurons: 7, dimensions: 2, neuron_type: {type: LIFRate, tau_rc: 0.04, tau_ref: 0.001, amplitude: 2}}
  cells4:
    n_neurons: 7
    dimensions: 2
    neuron_type: {type: AdaptiveLIFRate, tau_n: 0.05, inc_n: 0.03, amplitude: 0.5, initial_state: {adaptation: 0.4}}
connections:
  - {repeat: {i: 5}, pre: stimulus, post: "cells{i}"}
probes:
  "rates{i}": {repeat: {i: 5}, target: "cells{i}.neurons"}
  "decoded{i}": {repeat: {i: 5}, target: "cells{i}"}
  adaptation: {target: cells4.neurons, attr: adaptation}
