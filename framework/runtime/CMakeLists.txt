# Simulation, checkpoints and the memory estimate.
nefsim_add_component(runtime
  DEPENDS core kernels graph builder plan engine
  SOURCES
    checkpoint.cpp
    memory_estimate.cpp
    simulation.cpp
    start_point.cpp)
