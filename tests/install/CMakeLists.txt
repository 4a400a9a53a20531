add_test(NAME Install.AMovedTreeBuildsTheDocumentedSampleAndCallsGraphs
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_tests_properties(
  Install.AMovedTreeBuildsTheDocumentedSampleAndCallsGraphs
  PROPERTIES TIMEOUT 900 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};MPIRUN=${MPIEXEC_EXECUTABLE};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
