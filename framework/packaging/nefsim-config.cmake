# The configuration file for find_package(nefsim). It defines the target nefsim::nefsim.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4 NO_MODULE)
include(${CMAKE_CURRENT_LIST_DIR}/nefsim-targets.cmake)
