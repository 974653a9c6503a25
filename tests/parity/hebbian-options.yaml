# BCM and Oja between neurons, with custom synapses, and probes of their traces and deltas.
time: 0.2
params:
  start: {shape: [5, 7], formula: 0.0002*cos(i + 2*j)}
defaults:
  ensemble: {n_eval_points: 40, neuron_type: LIFRate}
nodes:
  stimulus: {output: sin(30*t)}
ensembles:
  a: {n_neurons: 7, dimensions: 1}
  cells0: {n_neurons: 5, dimensions: 1}
  cells1: {n_neurons: 5, dimensions: 1}
connections:
  - {pre: stimulus, post: a}
  - {repeat: {i: 2}, pre: stimulus, post: "cells{i}", transform: -0.8}
  - name: link0
    pre: a.neurons
    post: cells0.neurons
    transform: start
    learning_rule_type: {type: BCM, learning_rate: 2.0e-10, pre_synapse: 0.01, post_synapse: 0.002, theta_synapse: 0.05}
  - name: link1
    pre: a.neurons
    post: cells1.neurons
    transform: start
    learning_rule_type: {type: Oja, learning_rate: 5.0e-8, pre_synapse: {type: Alpha, tau: 0.004}, beta: 500}
probes:
  "weights{i}": {repeat: {i: 2}, target: "link{i}", attr: weights, sample_every: 0.05}
  "delta{i}": {repeat: {i: 2}, target: "link{i}.learning_rule", attr: delta, sample_every: 0.025}
  "pre{i}": {repeat: {i: 2}, target: "link{i}.learning_rule", attr: pre_filtered, sample_every: 0.004}
  "post{i}": {repeat: {i: 2}, target: "link{i}.learning_rule", attr: post_filtered, sample_every: 0.004}
  theta: {target: link0.learning_rule, attr: theta, synapse: 0.005}
