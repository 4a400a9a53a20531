cncc_add_tests(test_graphs . cncc_driver cnc_runtime)
add_dependencies(test_graphs cncc)

# The program checks its own result.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/poisson ${PROJECT_BINARY_DIR}/examples/poisson)
set_target_properties(poisson PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Linters would need its generated header.
add_test(NAME Examples.PoissonConverges COMMAND ${MPIEXEC_EXECUTABLE} --oversubscribe --bind-to none -n 2
                                                $<TARGET_FILE:poisson>)
set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_oob_tcp_if_include=lo
                OMPI_MCA_btl_tcp_if_include=lo ASAN_OPTIONS=detect_leaks=0) # Open MPI leaks.
set_tests_properties(Examples.PoissonConverges PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")

# Its deviation from the published velocities must be below 0.01.
add_test(NAME Examples.CavityMatchesGhia COMMAND cncc run ${PROJECT_SOURCE_DIR}/examples/cavity.cnc --out speed=none)
set_tests_properties(Examples.CavityMatchesGhia PROPERTIES TIMEOUT 600 PASS_REGULAR_EXPRESSION "^deviation = 0\\.00[0-9]+\n$"
                                                           ENVIRONMENT CNCC_CACHE=${PROJECT_BINARY_DIR}/cache)
