add_library(cncc_base STATIC $<TARGET_OBJECTS:cnc_model>)
target_include_directories(cncc_base PUBLIC .)
target_link_libraries(cncc_base PUBLIC cnc_headers)
target_compile_options(cncc_base PUBLIC -ffunction-sections)
target_link_options(cncc_base INTERFACE LINKER:--gc-sections)

# Makes the library cncc_<layer> from that directory. It links the layer below it, and any further arguments.
set(below cncc_base)
function(cncc_layer layer)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(sources)
    add_library(cncc_${layer} STATIC ${sources})
    target_link_libraries(cncc_${layer} PUBLIC ${below} ${ARGN})
  else()
    add_library(cncc_${layer} INTERFACE)
    target_link_libraries(cncc_${layer} INTERFACE ${below} ${ARGN})
  endif()
  set(below cncc_${layer} PARENT_SCOPE)
endfunction()

cncc_layer(support)
cncc_layer(syntax)
cncc_layer(ir)
cncc_layer(sema)
cncc_layer(poly isl::isl)
cncc_layer(loops)
cncc_layer(passes)
cncc_layer(emit)
cncc_layer(lsp)
cncc_layer(driver)

configure_file(driver/configuration.hpp.in configured/driver/configuration.hpp @ONLY)
target_include_directories(cncc_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/configured)

add_custom_target(cncc_generated_sources)

# Debian pairs ANTLR 4.7's generator with 4.9's runtime. Their code compiles together only as C++17.
file(GLOB grammars CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/grammar/*.g4)
get_target_property(syntax_type cncc_syntax TYPE)
if(grammars AND syntax_type STREQUAL STATIC_LIBRARY)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/grammar)
  add_custom_command(
    OUTPUT ${generated}/CnCLexer.cpp ${generated}/CnCLexer.h ${generated}/CnCParser.cpp ${generated}/CnCParser.h
    COMMAND ${ANTLR4} -Dlanguage=Cpp -Werror -no-listener -no-visitor -o ${generated} -lib ${generated} CnCLexer.g4
            CnCParser.g4
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/grammar
    DEPENDS ${grammars}
    VERBATIM)
  add_library(cncc_grammar STATIC ${generated}/CnCLexer.cpp ${generated}/CnCParser.cpp)
  add_custom_target(cncc_parser_sources DEPENDS ${generated}/CnCParser.h)
  add_dependencies(cncc_grammar cncc_parser_sources)
  add_dependencies(cncc_generated_sources cncc_parser_sources)
  target_include_directories(cncc_grammar SYSTEM PUBLIC ${generated} ${ANTLR4_INCLUDE_DIR})
  target_compile_options(cncc_grammar PRIVATE -w)
  target_link_libraries(cncc_grammar PUBLIC ${ANTLR4_LIBRARY})
  target_link_libraries(cncc_syntax PRIVATE cncc_grammar)
  set_target_properties(cncc_grammar cncc_syntax PROPERTIES CXX_STANDARD 17)
  set_target_properties(cncc_grammar PROPERTIES UNITY_BUILD OFF)
endif()

add_executable(cncc driver/main.cpp)
target_link_libraries(cncc PRIVATE cncc_driver)
set_target_properties(cncc PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_dependencies(cncc cnc_runtime)
add_executable(CnC::cncc ALIAS cncc)
