add_executable(test_redistribute_ranks redistribute_test.cpp)
target_compile_options(test_redistribute_ranks PRIVATE -O0)
target_include_directories(test_redistribute_ranks PRIVATE ..)
target_link_libraries(test_redistribute_ranks PRIVATE cnc_runtime GTest::gmock)

find_library(SCALAPACK_LIBRARY NAMES scalapack-openmpi scalapack)
if(SCALAPACK_LIBRARY)
  target_compile_definitions(test_redistribute_ranks PRIVATE CNCC_HAVE_SCALAPACK)
  target_link_libraries(test_redistribute_ranks PRIVATE ${SCALAPACK_LIBRARY})
endif()

function(cncc_test_redistribute ranks filter)
  add_test(NAME Redistribute.On${ranks}Ranks
           COMMAND ${MPIEXEC_EXECUTABLE} --oversubscribe --bind-to none -n ${ranks}
                   $<TARGET_FILE:test_redistribute_ranks> --gtest_brief=1 --gtest_filter=${filter})
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
                  OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
                  ASAN_OPTIONS=detect_leaks=0) # Open MPI leaks.
  set_tests_properties(Redistribute.On${ranks}Ranks PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()

foreach(ranks 2 3 4)
  cncc_test_redistribute(${ranks} -*TwoPhases*)
endforeach()
cncc_test_redistribute(9 *TwoPhases*)
