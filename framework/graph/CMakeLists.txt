# The model as the user describes it, and its validation.
nefsim_add_component(graph
  DEPENDS core
  SOURCES
    endpoint.cpp
    external.cpp
    graph.cpp
    model_interface.cpp
    network.cpp
    neuron_mode.cpp
    options.cpp
    resolve_connection.cpp
    resolve_ensemble.cpp
    resolve_node.cpp
    resolve_probe.cpp
    step_order.cpp
    validate.cpp)
