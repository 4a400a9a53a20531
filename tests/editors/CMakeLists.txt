add_test(NAME Editors.Stdio COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stdio_test.sh $<TARGET_FILE:cncc>)

find_package(Python3 3.11 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  foreach(editor VsCode Vim Neovim Emacs)
    add_test(NAME Editors.${editor}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/editors_test.py In${editor})
    set_tests_properties(Editors.${editor} PROPERTIES TIMEOUT 300 SKIP_REGULAR_EXPRESSION "Ran 0 tests.*skipped=1"
                                                      ENVIRONMENT CNCC=${PROJECT_BINARY_DIR}/bin/cncc)
  endforeach()
endif()
