cncc_add_tests(test_long_runs . cncc_driver)
add_dependencies(test_long_runs cncc)
