# The CPU back end: tiles, tasks and their scheduling over threads.
nefsim_add_component(engine
  DEPENDS core kernels graph plan
  SOURCES
    arena.cpp
    compiled_model.cpp
    learning_tasks.cpp
    linear_tasks.cpp
    matrix_updater.cpp
    neuron_tasks.cpp
    recorder.cpp
    saturation_monitor.cpp
    simulation_state.cpp
    source_tasks.cpp
    sum_tasks.cpp
    task_group.cpp
    threading_autotuner.cpp
  SIMD_SOURCES
    matrix_simd.cpp
    sum_simd.cpp
    tile_simd.cpp)
