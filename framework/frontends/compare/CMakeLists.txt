# Comparison of solvers.
nefsim_add_component(compare
  DEPENDS kernels builder
  SOURCES
    compare_solvers.cpp
    comparison.cpp
    estimate.cpp
    solver_evaluator.cpp
    spiking_error.cpp)
