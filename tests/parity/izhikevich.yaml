# Izhikevich neurons with tuning computed by simulation, and bursting neurons with explicit gains.
time: 0.2
nodes:
  stimulus: {output: sin(20*t)}
ensembles:
  regular: {n_neurons: 10, dimensions: 1, n_eval_points: 30, neuron_type: Izhikevich, max_rates: {type: Uniform, low: 50, high: 120}}
  bursting:
    n_neurons: 4
    dimensions: 1
    n_eval_points: 30
    gain: [5, 10, 20, 50]
    bias: [10, 4, 0, -5]
    neuron_type:
      {type: Izhikevich, tau_recovery: 0.03, coupling: 0.25, reset_voltage: -50, reset_recovery: 2, initial_state: {voltage: -65, recovery: -14}}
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
