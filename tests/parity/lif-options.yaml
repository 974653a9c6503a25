# LIF with nondefault time constants, amplitude, min_voltage and initial state, and all its probes.
time: 0.2
nodes:
  stimulus: {output: 1.2*sin(40*t)}
ensembles:
  plain: {n_neurons: 8, dimensions: 1, n_eval_points: 40}
  tuned:
    n_neurons: 9
    dimensions: 1
    n_eval_points: 40
    max_rates: {type: Uniform, low: 80, high: 200}
    neuron_type: {type: LIF, tau_rc: 0.05, tau_ref: 0.0035, amplitude: 0.25, min_voltage: -1.5}
  started:
    n_neurons: 5
    dimensions: 1
    n_eval_points: 40
    neuron_type:
      type: LIF
      tau_ref: 0.001
      initial_state: {voltage: 0.5, refractory_time: [0, 0.0005, 0.0015, 0.004, 0.01]}
  unprobed: {n_neurons: 19, dimensions: 1, n_eval_points: 40, neuron_type: {type: LIF, min_voltage: -0.3}}
connections:
  - {pre: stimulus, post: plain}
  - {pre: stimulus, post: tuned}
  - {pre: stimulus, post: started, synapse: none}
  - {pre: stimulus, post: unprobed}
probes:
  plain_spikes: plain.neurons
  plain_current: {target: plain.neurons, attr: input}
  plain_refractory: {target: plain.neurons, attr: refractory_time}
  tuned_spikes: tuned.neurons
  tuned_voltage: {target: tuned.neurons, attr: voltage}
  tuned_decoded: {target: tuned, synapse: 0.01}
  started_voltage: {target: started.neurons, attr: voltage, synapse: 0.005}
  started_refractory: {target: "started.neurons[1:4]", attr: refractory_time}
  unprobed_decoded: unprobed
