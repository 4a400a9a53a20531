file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.cpp)
list(FILTER generator_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(cncc_differential STATIC ${generator_sources})
target_include_directories(cncc_differential PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(cncc_differential PRIVATE -O0 -ffp-contract=off)
set_source_files_properties(generator/reference.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(cncc_differential PUBLIC cncc_driver)

# Most of a small graph's build time goes to its one header.
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/include/cnc/*.hpp)
foreach(level IN ITEMS O0 O3)
  set(header ${PROJECT_BINARY_DIR}/tests/${level}/kernel.hpp)
  file(CONFIGURE OUTPUT ${header} CONTENT "#include <cnc/kernel.hpp>\n")
  add_custom_command(
    OUTPUT ${header}.gch
    COMMAND ${CMAKE_CXX_COMPILER} ${CNC_GRAPH_OPTIONS} -march=native -pthread -${level} -I ${PROJECT_BINARY_DIR}/include
            -x c++-header ${header} -o ${header}.gch
    DEPENDS ${public_headers}
    VERBATIM)
  list(APPEND precompiled ${header}.gch)
endforeach()
add_custom_target(cncc_precompiled_kernel DEPENDS ${precompiled})
add_dependencies(cncc_differential cncc cncc_precompiled_kernel)

add_executable(random_graphs generator/main.cpp)
target_link_libraries(random_graphs PRIVATE cncc_differential)
set_target_properties(random_graphs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

cncc_add_tests(test_differential . cncc_differential)
