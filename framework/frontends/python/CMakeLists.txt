# The Python package. It is assembled in python/ under the build directory, for use on PYTHONPATH.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind REQUIRED CONFIG)

set(package_directory ${PROJECT_BINARY_DIR}/python/nefsim)
nanobind_add_module(nefsim_python NB_SUPPRESS_WARNINGS
  binding/callbacks.cpp binding/conversion.cpp binding/module.cpp)
set_target_properties(nefsim_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_directory}
  INSTALL_RPATH $ORIGIN UNITY_BUILD ON)
target_include_directories(nefsim_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(nefsim_python PRIVATE nefsim)
nefsim_enable_warnings(nefsim_python)

file(MAKE_DIRECTORY ${package_directory})
file(GLOB modules CONFIGURE_DEPENDS nefsim/*.py nefsim/*.pyi nefsim/py.typed)
foreach(module ${modules})
  get_filename_component(name ${module} NAME)
  file(CREATE_LINK ${module} ${package_directory}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS nefsim nefsim_python LIBRARY DESTINATION nefsim COMPONENT python)
endif()
