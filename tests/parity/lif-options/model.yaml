# Pinned from ../lif-options.yaml.
time: 0.2
nodes:
  stimulus: {output: 1.2*sin(40*t)}
ensembles:
  plain:
    n_neurons: 8
    dimensions: 1
    encoders: {file: arrays.npz, key: plain.encoders}
    eval_points: {file: arrays.npz, key: plain.eval_points}
    intercepts: {file: arrays.npz, key: plain.intercepts}
    max_rates: {file: arrays.npz, key: plain.max_rates}
    neuron_type:
      type: LIF
      initial_state:
        voltage: {file: arrays.npz, key: plain.voltage}
  tuned:
    n_neurons: 9
    dimensions: 1
    max_rates: {file: arrays.npz, key: tuned.max_rates}
    neuron_type:
      type: LIF
      tau_rc: 0.05
      tau_ref: 0.0035
      amplitude: 0.25
      min_voltage: -1.5
      initial_state:
        voltage: {file: arrays.npz, key: tuned.voltage}
    encoders: {file: arrays.npz, key: tuned.encoders}
    eval_points: {file: arrays.npz, key: tuned.eval_points}
    intercepts: {file: arrays.npz, key: tuned.intercepts}
  started:
    n_neurons: 5
    dimensions: 1
    neuron_type:
      type: LIF
      tau_ref: 0.001
      initial_state:
        voltage: {file: arrays.npz, key: started.voltage}
        refractory_time: {file: arrays.npz, key: started.refractory_time}
    encoders: {file: arrays.npz, key: started.encoders}
    eval_points: {file: arrays.npz, key: started.eval_points}
    intercepts: {file: arrays.npz, key: started.intercepts}
    max_rates: {file: arrays.npz, key: started.max_rates}
  unprobed:
    n_neurons: 19
    dimensions: 1
    neuron_type:
      type: LIF
      min_voltage: -0.3
      initial_state:
        voltage: {file: arrays.npz, key: unprobed.voltage}
    encoders: {file: arrays.npz, key: unprobed.encoders}
    eval_points: {file: arrays.npz, key: unprobed.eval_points}
    intercepts: {file: arrays.npz, key: unprobed.intercepts}
    max_rates: {file: arrays.npz, key: unprobed.max_rates}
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
  started_refractory: {target: 'started.neurons[1:4]', attr: refractory_time}
  unprobed_decoded: unprobed
