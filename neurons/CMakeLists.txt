# The built-in neuron types.
nefsim_add_component(neurons
  DEPENDS core
  SOURCES
    catalogue.cpp
    curve_model.cpp
    declarations.cpp
    direct.cpp
    spike_generator.cpp
  SIMD_SOURCES
    adaptive_lif.cpp
    izhikevich.cpp
    lif.cpp
    lif_rate.cpp
    poisson_spiking.cpp
    rectified_linear.cpp
    regular_spiking.cpp
    sigmoid.cpp
    stochastic_spiking.cpp
    tanh.cpp)
