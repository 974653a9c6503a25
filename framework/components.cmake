# The functions that define the library's targets.

# For code that takes no measurable run time, and is slow to compile at higher levels.
set(cold_code_options $<$<NOT:$<CONFIG:Debug>>:-O1>)

function(nefsim_enable_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor $<$<BOOL:${NEFSIM_WERROR}>:-Werror>)
endfunction()

# Adds an object library to the shared library. `headers` is its component's interface target.
function(nefsim_add_objects target headers)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  nefsim_enable_warnings(${target})
  # Only explicit multiply-adds are fused, so a loop's body and its remainder round identically.
  target_compile_options(${target} PRIVATE
    -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
  target_include_directories(${target} PRIVATE ${public_include_directories})
  target_link_libraries(${target} PRIVATE ${headers} Eigen3::Eigen fmt::fmt PkgConfig::HWY)
  target_link_libraries(nefsim PRIVATE $<BUILD_LOCAL_INTERFACE:${target}>)
endfunction()

# Compiles each directory of the target as one translation unit, which halves a clean build's time.
function(nefsim_enable_unity_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # A source's file-local names are then visible to the other sources.
  target_compile_options(${target} PRIVATE
    -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local -Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH directory)
    string(MAKE_C_IDENTIFIER "${target}/${directory}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# nefsim_add_component(NAME [DEPENDS component...] [LIBRARIES target...]
#                      SOURCES file... [SIMD_SOURCES file...])
#
# Defines the current directory as the target nefsim_NAME. Its sources can include the public
# headers, its own headers, and those of the components in DEPENDS and their dependencies. The
# project root is not on the include path, so any other include fails to compile.
#
# SIMD_SOURCES are compiled by Highway for several instruction sets and dispatch at run time. They
# must not include Eigen, which SOURCES compile for this processor unless NEFSIM_PORTABLE is set.
function(nefsim_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS;LIBRARIES;SOURCES;SIMD_SOURCES")

  # An include directory that holds only this component, at its path from the project root.
  set(include_directory ${PROJECT_BINARY_DIR}/include/${name})
  file(RELATIVE_PATH component_path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  cmake_path(GET component_path PARENT_PATH parent_path)
  file(MAKE_DIRECTORY ${include_directory}/${parent_path})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_directory}/${component_path} SYMBOLIC)

  set(headers nefsim::${name}_headers)
  add_library(${headers} INTERFACE IMPORTED GLOBAL)
  set_target_properties(${headers} PROPERTIES SYSTEM OFF)
  target_include_directories(${headers} INTERFACE ${include_directory})
  # A component that is not defined yet is a higher layer, and may not be a dependency.
  foreach(dependency ${arg_DEPENDS})
    if(NOT TARGET nefsim::${dependency}_headers)
      message(FATAL_ERROR "Component ${name} depends on ${dependency}, which is not a lower layer.")
    endif()
    target_link_libraries(${headers} INTERFACE nefsim::${dependency}_headers)
  endforeach()
  target_link_libraries(${headers} INTERFACE ${arg_LIBRARIES})

  nefsim_add_objects(nefsim_${name} ${headers} ${arg_SOURCES})
  if(NOT NEFSIM_PORTABLE)
    target_compile_options(nefsim_${name} PRIVATE -march=native)
  endif()
  if(CMAKE_UNITY_BUILD OR NOT DEFINED CMAKE_UNITY_BUILD)
    nefsim_enable_unity_build(nefsim_${name})
  endif()

  if(arg_SIMD_SOURCES)
    nefsim_add_objects(nefsim_${name}_simd ${headers} ${arg_SIMD_SOURCES})
    # The remaining targets are AVX-512, AVX2, NEON and scalar code.
    target_compile_definitions(nefsim_${name}_simd PRIVATE
      "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
  endif()
endfunction()
