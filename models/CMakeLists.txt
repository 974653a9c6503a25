# The library networks, the place-cell processes and the standard catalogue.
nefsim_add_component(models
  DEPENDS core graph plugins
  SOURCES
    model.cpp
    networks/associative_memory.cpp
    networks/basal_ganglia.cpp
    networks/circular_convolution.cpp
    networks/ensemble_array.cpp
    networks/input_gated_memory.cpp
    networks/linear_system.cpp
    networks/network_helpers.cpp
    networks/networks.cpp
    networks/product.cpp
    networks/recurrent.cpp
    networks/thalamus.cpp
    place_cells/agent.cpp
    place_cells/catalogue.cpp
    place_cells/place_code.cpp)
