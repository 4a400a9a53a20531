# In cncc's own build tree, or as a project of its own with cncc installed:
#   cmake --build build --target run_poisson
cmake_minimum_required(VERSION 3.25)
project(poisson CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(CnC REQUIRED)
endif()

add_executable(poisson main.cpp)
cnc_add_graph(poisson poisson.cnc)

add_custom_target(run_poisson COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:poisson> USES_TERMINAL)
