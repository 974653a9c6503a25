# The other deterministic spiking types with nondefault parameters, and probes of their state.
time: 0.2
defaults:
  ensemble: {n_eval_points: 40}
nodes:
  stimulus: {output: sin(40*t)}
ensembles:
  cells0: {n_neurons: 6, dimensions: 1, max_rates: {type: Uniform, low: 500, high: 3000}, neuron_type: {type: SpikingRectifiedLinear, amplitude: 0.1}}
  cells1:
    n_neurons: 6
    dimensions: 1
    neuron_type: {type: AdaptiveLIF, tau_n: 0.1, inc_n: 0.05, tau_rc: 0.03, min_voltage: -0.5, amplitude: 0.5, initial_state: {adaptation: 0.2}}
  cells2: {n_neurons: 6, dimensions: 1, neuron_type: {type: RegularSpiking, base_type: Tanh, amplitude: 3}}
  cells3: {n_neurons: 6, dimensions: 1, neuron_type: {type: RegularSpiking, base_type: {type: LIFRate, amplitude: 2}}}
  cells4: {n_neurons: 6, dimensions: 1, neuron_type: {type: RegularSpiking, base_type: AdaptiveLIFRate}}
connections:
  - {repeat: {i: 5}, pre: stimulus, post: "cells{i}"}
probes:
  "spikes{i}": {repeat: {i: 5}, target: "cells{i}.neurons"}
  "voltage{i}": {repeat: {i: 5}, target: "cells{i}.neurons", attr: voltage}
  "decoded{i}": {repeat: {i: 5}, target: "cells{i}", synapse: 0.01}
  adaptation: {target: cells1.neurons, attr: adaptation}
  refractory: {target: cells1.neurons, attr: refractory_time}
  wrapped_adaptation: {target: cells4.neurons, attr: adaptation}
