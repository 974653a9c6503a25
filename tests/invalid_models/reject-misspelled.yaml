# Expected: an error at line 3 that suggests radius. Unknown keys must not be ignored.
ensembles:
  a: {n_neurons: 10, dimensions: 1, raduis: 5}
