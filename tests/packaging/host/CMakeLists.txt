# A downstream project that uses nefsim. The tests copy it out of the checkout before they build it.
cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES CXX)

if(NEFSIM_URL)
  include(FetchContent)
  FetchContent_Declare(nefsim GIT_REPOSITORY ${NEFSIM_URL} GIT_TAG ${NEFSIM_COMMIT})
  FetchContent_MakeAvailable(nefsim)
else()
  find_package(nefsim 0.1 REQUIRED)
endif()

add_executable(host main.cpp)
target_link_libraries(host PRIVATE nefsim::nefsim)
