# The compiler's two-level IR, and the runtime's tile graph over it, with no C++ build in between.
cncc_add_tests(test_tiles . cncc_passes cnc_sets cnc_tiling cnc_cost cnc_placement)
