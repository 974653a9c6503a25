find_package(GTest REQUIRED)

# Compile time dominates the tests' run time, so they are unoptimized and share one
# precompiled header.
add_library(test_options INTERFACE)
target_compile_options(test_options INTERFACE -O0)
target_include_directories(test_options INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_options INTERFACE nefsim fmt::fmt GTest::gmock PkgConfig::HWY)

add_library(test_main OBJECT support/main.cpp)
nefsim_enable_warnings(test_main)
target_link_libraries(test_main PRIVATE test_options)
target_precompile_headers(test_main PRIVATE <nef/nef.hpp> <fmt/format.h> <gmock/gmock.h>)

# Each directory with tests is one program, which has two CTest entries. NAME, labeled `quick`,
# omits the suites named Slow*. NAME_full includes them, and only `ctest -C Full` runs it.
file(GLOB_RECURSE directories CONFIGURE_DEPENDS unit/*_test.cpp integration/*_test.cpp)
list(TRANSFORM directories REPLACE "/[^/]+$" "")
list(REMOVE_DUPLICATES directories)
foreach(directory ${directories})
  get_filename_component(name ${directory} NAME)
  file(GLOB test_sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(test_${name} ${test_sources})
  nefsim_enable_warnings(test_${name})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(test_${name} PRIVATE test_main test_options)
  target_precompile_headers(test_${name} REUSE_FROM test_main)
  # Any test may run the command, which is built in the same directory.
  add_dependencies(test_${name} nefsim_command)
  # Tests find their files relative to the project root.
  add_test(NAME ${name} COMMAND test_${name} --gtest_filter=-Slow*:*/Slow*
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS quick)
  add_test(NAME ${name}_full COMMAND test_${name}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} CONFIGURATIONS Full)
endforeach()
add_test(NAME empty_selection_fails COMMAND test_graph --gtest_filter=NoSuchSuite.*)
set_tests_properties(empty_selection_fails PROPERTIES WILL_FAIL ON)
add_test(NAME toolchain_check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/toolchain_check.sh)

if(NEFSIM_INSTALL)
  add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/installed.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(installed PROPERTIES COST 100) # The longest, so it starts first.
endif()
if(TARGET nefsim_mpi)
  target_compile_definitions(test_options INTERFACE NEFSIM_HAS_MPI)
endif()

add_executable(mean_rate benchmarks/mean_rate.cpp)
add_executable(breadth_cases EXCLUDE_FROM_ALL benchmarks/breadth/cases.cpp)
foreach(program mean_rate breadth_cases)
  nefsim_enable_warnings(${program})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE nefsim)
endforeach()
add_custom_target(benchmark_programs DEPENDS mean_rate nefsim_command)

add_executable(host_step benchmarks/host_step.cpp)
nefsim_enable_warnings(host_step)
target_link_libraries(host_step PRIVATE nefsim)
add_dependencies(benchmark_programs host_step)

# fuzz/run.sh sets these flags.
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  foreach(name array checkpoint expression model)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    nefsim_enable_warnings(fuzz_${name})
    target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(fuzz_${name} PRIVATE nefsim)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
