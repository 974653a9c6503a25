# The nefsim command.
nefsim_add_component(cli
  DEPENDS core expression builder plan io runtime report
  LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS}
  SOURCES
    check.cpp
    command_line.cpp
    compare.cpp
    console.cpp
    csv_sink.cpp
    list.cpp
    model_arguments.cpp
    npz_sink.cpp
    output_paths.cpp
    pages/envelope.cpp
    pages/model_diagram.cpp
    pages/probe_figures.cpp
    pages/run_page.cpp
    pages/training_page.cpp
    probe_sink.cpp
    progress.cpp
    run.cpp
    run_loop.cpp
    run_outputs.cpp
    sample_schedule.cpp
    signals.cpp
    split_list.cpp
    summary_sink.cpp
    sweep/grid.cpp
    sweep/ranks.cpp
    sweep/records.cpp
    sweep/summary.cpp
    sweep/summary_page.cpp
    sweep/sweep.cpp
    sweep/sweep_directory.cpp
    sweep/swept_model.cpp
    train.cpp
    training_checkpoints.cpp
    warnings.cpp)

set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS NEFSIM_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS "${cold_code_options}")

add_executable(nefsim_command main.cpp)
set_target_properties(nefsim_command PROPERTIES OUTPUT_NAME nefsim)
target_link_libraries(nefsim_command PRIVATE nefsim)
nefsim_enable_warnings(nefsim_command)
