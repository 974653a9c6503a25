# The intermediate representation of a built model, and its passes.
nefsim_add_component(plan
  DEPENDS core graph
  SOURCES
    layout.cpp
    linear_combination.cpp
    lower_connections.cpp
    lower_learning.cpp
    lower_objects.cpp
    lower_probes.cpp
    lowering.cpp
    operation.cpp
    plan_emitter.cpp
    precision.cpp
    prune.cpp
    rounding_estimate.cpp
    schedule.cpp)
