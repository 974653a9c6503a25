cmake_minimum_required(VERSION 4.4)
project(nefsim VERSION 0.1.0 LANGUAGES CXX)

option(NEFSIM_PORTABLE "Run on any processor of this architecture, not only this one" OFF)
option(NEFSIM_WERROR "Treat warnings as errors" OFF)
option(NEFSIM_MPI "Let sweeps run under mpirun, if MPI is found" ${PROJECT_IS_TOP_LEVEL})
option(NEFSIM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NEFSIM_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(NEFSIM_BUILD_EXAMPLES "Build the C++ examples" ${PROJECT_IS_TOP_LEVEL})
option(NEFSIM_INSTALL "Install the library, its headers and the command" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  find_program(NEFSIM_CCACHE ccache)
  if(NEFSIM_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${NEFSIM_CCACHE})
  endif()
endif()

# Clang builds the fuzzers and the sanitizer tests.
if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "nefsim requires GCC 16 or Clang 22, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX and use a new build directory.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# A host project that sets no build type would otherwise get an unoptimized simulator.
add_compile_options($<$<CONFIG:>:-O3>)
add_compile_definitions($<$<CONFIG:>:NDEBUG>)

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)

function(nefsim_enable_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor $<$<BOOL:${NEFSIM_WERROR}>:-Werror>)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS framework/*.cpp models/*.cpp neurons/*.cpp solvers/*.cpp)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/models/main.cpp)
file(GLOB binding_sources framework/python/binding/*.cpp)
list(REMOVE_ITEM sources ${binding_sources})
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/framework/cli/sweep/mpi/mpi_ranks.cpp)

# Highway sources (neurons, and files named *_simd.cpp) choose their instructions at run time.
# They must not include Eigen, which everywhere else is tuned for this processor.
set(highway_sources ${sources})
list(FILTER highway_sources INCLUDE REGEX "(/neurons/[^/]*|_simd)\\.cpp$")
list(REMOVE_ITEM sources ${highway_sources})
add_library(nefsim_highway OBJECT ${highway_sources})
set_target_properties(nefsim_highway PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
# That leaves AVX-512, AVX2, NEON and plain C++.
target_compile_definitions(nefsim_highway PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# Shared, and exporting only namespace nef, so that its Eigen never merges with a host's.
add_library(nefsim SHARED ${sources} $<TARGET_OBJECTS:nefsim_highway>)
add_library(nefsim::nefsim ALIAS nefsim)
target_link_options(nefsim PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/framework/exports.map LINKER:-Bsymbolic-functions)
set_property(TARGET nefsim PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/framework/exports.map)
target_link_libraries(nefsim
  PUBLIC Eigen3::Eigen
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::ZIP Threads::Threads yaml-cpp
          ${CMAKE_DL_LIBS})
if(NOT NEFSIM_PORTABLE)
  target_compile_options(nefsim PRIVATE -march=native)
endif()
include(framework/io/report/assets.cmake)

foreach(target nefsim nefsim_highway)
  nefsim_enable_warnings(${target})
  # The installed headers are valid C++20, for hosts whose compilers lag, such as CUDA's.
  target_compile_features(${target} INTERFACE cxx_std_20)
  # Only explicit multiply-adds are fused, so a loop's body and its tail round alike.
  target_compile_options(${target} PRIVATE
    -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
  foreach(layer framework models neurons solvers)
    target_include_directories(${target} PUBLIC
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${layer}/include>)
  endforeach()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE Boost::headers fmt::fmt PkgConfig::HWY)
endforeach()

# Each directory is one translation unit, which halves the time of a clean build.
if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(nefsim PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # A source's file-local names are then visible to the other sources.
  target_compile_options(nefsim PRIVATE
    -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local -Wno-subobject-linkage>)
endif()
foreach(source ${sources})
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
  cmake_path(GET path PARENT_PATH directory)
  string(MAKE_C_IDENTIFIER ${directory} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

set_property(SOURCE framework/cli/command_line.cpp
  APPEND PROPERTY COMPILE_DEFINITIONS NEFSIM_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, and fully optimising CLI11 takes a lot.
set_property(SOURCE framework/cli/command_line.cpp APPEND PROPERTY COMPILE_OPTIONS -O1)

add_executable(nefsim_command models/main.cpp)
set_target_properties(nefsim_command PROPERTIES OUTPUT_NAME nefsim)
target_link_libraries(nefsim_command PRIVATE nefsim)
nefsim_enable_warnings(nefsim_command)

if(NEFSIM_INSTALL)
  include(framework/packaging/install.cmake)
endif()
if(NEFSIM_MPI)
  add_subdirectory(framework/cli/sweep/mpi)
endif()
if(NEFSIM_BUILD_PYTHON)
  add_subdirectory(framework/python)
endif()
if(NEFSIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NEFSIM_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
