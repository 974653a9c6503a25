# Sampling, tuning and calls to solvers.
nefsim_add_component(builder
  DEPENDS core kernels graph
  SOURCES
    build.cpp
    decoding_error.cpp
    decoding_jobs.cpp
    decoding_problem.cpp
    legacy_provenance.cpp
    provenance.cpp
    sample_tuning.cpp
    saved_parameters.cpp
    solve_decoders.cpp
    spike_noise.cpp
    weights.cpp)
