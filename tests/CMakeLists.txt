find_package(GTest QUIET CONFIG)
cncc_need(GTest_FOUND "libgtest-dev and libgmock-dev")
include(GoogleTest)

# Makes the GoogleTest program `name` from every source in `directory`. It links any further arguments.
# Its code sees CNCC_SOURCE_DIR and CNCC_PATH, the path of the built compiler.
function(cncc_add_tests name directory)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE CNCC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             CNCC_PATH="${PROJECT_BINARY_DIR}/bin/cncc")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${ARGN})
  # One level below the build tree, as cncc is, so that the driver's code finds the runtime.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600
                       ENVIRONMENT CNCC_CACHE=${PROJECT_BINARY_DIR}/cache)
endfunction()

# unit/<layer> becomes test_<layer>, and links only what that layer needs.
file(GLOB unit_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*.cpp)
list(TRANSFORM unit_sources REPLACE "/.*" "" OUTPUT_VARIABLE layers)
list(REMOVE_DUPLICATES layers)
foreach(layer IN LISTS layers)
  if(TARGET cncc_${layer})
    cncc_add_tests(test_${layer} unit/${layer} cncc_${layer})
  elseif(layer STREQUAL model)
    cncc_add_tests(test_model unit/model cnc_model)
  else()
    cncc_add_tests(test_${layer} unit/${layer} cnc_runtime)
  endif()
endforeach()
add_dependencies(test_driver cnc_runtime)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
