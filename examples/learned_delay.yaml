# A Legendre memory stores the last 0.5 s of a signal. An ensemble represents its state, and learns
# by RLS to decode the signal delayed by 0.5 s. Learning stops at `training` seconds, so the rest of
# the run is a test on held-out data.
time: 20
params: {delay: 0.5, order: 6, training: 16}

nodes:
  signal: {output: {type: WhiteSignal, period: 100, high: 1.5, rms: 0.35, y0: 0}}
  target: {size_in: 1}
  estimate: {size_in: 1}
  error: {size_in: 1, output: x if t < training else 0*x}
networks:
  memory: {type: LegendreMemory, n_neurons: 200, order: order, theta: delay}
ensembles:
  reader: {n_neurons: 300, dimensions: order, radius: 0.8}
connections:
  - {pre: signal, post: memory.input, synapse: none}
  - {pre: signal, post: target, synapse: {type: Delay, delay: delay}}
  - {pre: memory.state, post: reader, synapse: 0.01}
  - name: learned
    pre: reader
    post: estimate
    function: 0*x[0]
    learning_rule_type: {type: RLS, learning_rate: 0.03}
  - {pre: estimate, post: error, synapse: none}
  - {pre: target, post: error, transform: -1, synapse: none}
  - {pre: error, post: learned.learning_rule, synapse: none}
probes:
  signal: {target: signal, synapse: 0.01}
  target: {target: target, synapse: 0.01}
  estimate: {target: estimate, synapse: 0.01}
