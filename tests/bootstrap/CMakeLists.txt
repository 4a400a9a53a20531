add_test(NAME Bootstrap.TakesAMatchingAntlr COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/antlr_test.sh ${PROJECT_SOURCE_DIR})
