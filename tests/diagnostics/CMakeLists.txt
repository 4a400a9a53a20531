cncc_add_tests(test_diagnostics . cncc_passes)
