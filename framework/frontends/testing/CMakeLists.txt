# Conformance checks for users' plug-ins.
nefsim_add_component(testing
  SOURCES
    learning_checks.cpp
    neuron_checks.cpp)

target_compile_options(nefsim_testing PRIVATE ${cold_code_options})
