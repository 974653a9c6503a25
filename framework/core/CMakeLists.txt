# Arrays, errors, parameters, random streams, threads and memory.
nefsim_add_component(core
  LIBRARIES Boost::headers Random123::Random123 Threads::Threads
  SOURCES
    array.cpp
    catalogue.cpp
    cgroup.cpp
    digraph.cpp
    error.cpp
    error_code.cpp
    fingerprint.cpp
    memory.cpp
    parameter_text.cpp
    parameters.cpp
    plugin.cpp
    random.cpp
    thread_pool.cpp
  SIMD_SOURCES
    random_simd.cpp)
