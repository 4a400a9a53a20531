cncc_add_tests(test_long_runs . cncc_driver cnc_runtime)
add_dependencies(test_long_runs cncc)
