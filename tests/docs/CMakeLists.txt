find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  foreach(part Links Samples Slurm Followed.test_readme Followed.test_tutorial Followed.test_recipes
               Followed.test_walk_through Followed.test_debugging Followed.test_long_runs)
    add_test(NAME Docs.${part} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py ${part})
    set_tests_properties(
      Docs.${part} PROPERTIES TIMEOUT 600 ENVIRONMENT
                              "CNCC=${PROJECT_BINARY_DIR}/bin/cncc;CNCC_CACHE=${PROJECT_BINARY_DIR}/cache")
  endforeach()
endif()
