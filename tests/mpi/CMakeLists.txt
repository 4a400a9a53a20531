add_library(mpi_test_graphs STATIC)
set_target_properties(mpi_test_graphs PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Generated code is not linted.
foreach(graph cross drain eliminate relay turn window)
  cnc_add_graph(mpi_test_graphs graphs/${graph}.cnc)
  set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/cnc/mpi_test_graphs/${graph}.cpp APPEND PROPERTY COMPILE_OPTIONS -O1)
endforeach()

cncc_add_tests(test_placement placement mpi_test_graphs cnc_runtime)

add_executable(test_ranks ranks_test.cpp stop_call_test.cpp)
target_compile_options(test_ranks PRIVATE -O0)
target_include_directories(test_ranks PRIVATE ..)
target_link_libraries(test_ranks PRIVATE mpi_test_graphs cnc_runtime GTest::gmock)

add_executable(relay_program relay_program.cpp)
target_link_libraries(relay_program PRIVATE mpi_test_graphs)

add_executable(failing_mpi_program failing_mpi_program.cpp)
target_include_directories(failing_mpi_program PRIVATE ..)
target_link_libraries(failing_mpi_program PRIVATE mpi_test_graphs cnc_runtime)

set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
                OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo CNCC_CALIBRATION=
                ASAN_OPTIONS=detect_leaks=0 # Open MPI leaks.
                MPIRUN=${MPIEXEC_EXECUTABLE} CNCC_CACHE=${PROJECT_BINARY_DIR}/cache)

function(cncc_add_ranks_test name)
  add_test(NAME Ranks.${name} COMMAND ${ARGN})
  set_tests_properties(Ranks.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

set(launch ${MPIEXEC_EXECUTABLE} --oversubscribe --bind-to none)
set(suite $<TARGET_FILE:test_ranks> --gtest_brief=1)
cncc_add_ranks_test(On2Ranks ${launch} -n 2 ${suite})
cncc_add_ranks_test(On6Ranks ${launch} -n 6 ${suite} --gtest_filter=-*Tags*)
cncc_add_ranks_test(On3RanksOverTcp ${launch} -n 3 --mca pml ob1 --mca btl tcp,self ${suite} --gtest_filter=-*Tags*)
set(cases failures calibration launchers totals)
if(NOT CNCC_SANITIZE) # A sanitizer maps terabytes.
  list(APPEND cases address_space history)
endif()
cncc_add_ranks_test(Program.mpi_errors ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh mpi_errors
                    $<TARGET_FILE:failing_mpi_program> $<TARGET_FILE:cncc>)
foreach(case IN LISTS cases)
  cncc_add_ranks_test(Program.${case} ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh ${case} $<TARGET_FILE:relay_program>
                      $<TARGET_FILE:cncc>)
endforeach()
