# Pinned from ../delays.yaml.
time: 0.02
nodes:
  pulse: {output: 1 if t < 0.0015 else 0}
  out: {size_in: 3}
  counter: {size_in: 1, output: x + 1}
connections:
- {pre: pulse, post: 'out[0]', synapse: none}
- {pre: pulse, post: 'out[1]', synapse: 0}
- {pre: pulse, post: 'out[2]', synapse: 0.005}
- {pre: counter, post: counter, synapse: 0}
probes:
  raw: out
  filtered: {target: out, synapse: 0.005}
  count: counter
