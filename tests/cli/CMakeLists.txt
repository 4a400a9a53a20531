cncc_add_tests(test_commands . cncc_driver)
add_dependencies(test_commands cncc)
