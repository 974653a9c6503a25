# Pinned from ../izhikevich.yaml.
time: 0.2
nodes:
  stimulus: {output: sin(20*t)}
ensembles:
  regular:
    n_neurons: 10
    dimensions: 1
    neuron_type:
      type: Izhikevich
      initial_state:
        voltage: {file: arrays.npz, key: regular.voltage}
    max_rates: {file: arrays.npz, key: regular.max_rates}
    encoders: {file: arrays.npz, key: regular.encoders}
    eval_points: {file: arrays.npz, key: regular.eval_points}
    intercepts: {file: arrays.npz, key: regular.intercepts}
  bursting:
    n_neurons: 4
    dimensions: 1
    gain: {file: arrays.npz, key: bursting.gain}
    bias: {file: arrays.npz, key: bursting.bias}
    neuron_type:
      type: Izhikevich
      tau_recovery: 0.03
      coupling: 0.25
      reset_voltage: -50
      reset_recovery: 2
      initial_state:
        voltage: {file: arrays.npz, key: bursting.voltage}
        recovery: {file: arrays.npz, key: bursting.recovery}
    encoders: {file: arrays.npz, key: bursting.encoders}
    eval_points: {file: arrays.npz, key: bursting.eval_points}
connections:
- {pre: stimulus, post: regular}
- {pre: stimulus, post: bursting}
probes:
  spikes: regular.neurons
  current: {target: regular.neurons, attr: input, sample_every: 0.01}
  decoded: {target: regular, synapse: 0.02}
  bursts: bursting.neurons
  voltage: {target: bursting.neurons, attr: voltage}
  recovery: {target: bursting.neurons, attr: recovery}
