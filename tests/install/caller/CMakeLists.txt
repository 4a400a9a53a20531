# A project of its own, which the install test builds against an installed cncc.
cmake_minimum_required(VERSION 3.25)
project(caller CXX)

find_package(CnC REQUIRED)
find_package(GTest REQUIRED CONFIG)

add_executable(caller call_test.cpp)
set_source_files_properties(call_test.cpp PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra;-Werror")
cnc_add_graph(caller prefix_sums.cnc NAME sums)
cnc_add_graph(caller weigh.cnc)
target_link_libraries(caller PRIVATE GTest::gmock TBB::tbb)
