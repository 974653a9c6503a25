# A communication channel: one ensemble of spiking neurons transmits a sine wave to another.
#   nefsim run examples/channel.yaml --set n=500 --out channel.csv
time: 1
params: {n: 100}

nodes:
  stimulus: {output: sin(2*pi*t)}
ensembles:
  sender: {n_neurons: n, dimensions: 1}
  receiver: {n_neurons: n, dimensions: 1}
connections:
  - {pre: stimulus, post: sender}
  - {pre: sender, post: receiver}
probes:
  sent: stimulus
  received: {target: receiver, synapse: 0.01}
