# Installation: a tree that can be moved, its CMake and pkg-config files, and a .deb.
set_property(GLOBAL PROPERTY CNC_GRAPH_OPTIONS ${CNC_GRAPH_OPTIONS})
set_property(GLOBAL PROPERTY CNC_GCC_OPTIONS ${CNC_GCC_OPTIONS})
include(CnCGraph.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CMakePackageConfigHelpers)
configure_package_config_file(CnCConfig.cmake.in CnCConfig.cmake INSTALL_DESTINATION lib/cmake/CnC)
write_basic_package_version_file(CnCConfigVersion.cmake COMPATIBILITY SameMinorVersion)

list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_options)
list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE mpi_definitions)
# A .pc file serves every compiler, and Clang would warn of GCC's options.
string(JOIN " " pc_compile_options ${CNC_GRAPH_OPTIONS} ${CNC_GCC_OPTIONS} -Wno-unused-command-line-argument
       ${mpi_options} ${mpi_definitions})
string(JOIN " " pc_link_options ${CNC_LINK_OPTIONS})
configure_file(cnc.pc.in cnc.pc @ONLY)

set_target_properties(cncc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cncc DESTINATION bin)
install(TARGETS cnc_runtime DESTINATION lib)
install(DIRECTORY ../include/cnc DESTINATION include)
install(DIRECTORY ../../stdlib DESTINATION share/cncc)
install(DIRECTORY ../../docs ../../examples DESTINATION share/doc/cncc)
install(FILES ../../README.md DESTINATION share/doc/cncc)
install(FILES CnCGraph.cmake ${CMAKE_CURRENT_BINARY_DIR}/CnCConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/CnCConfigVersion.cmake DESTINATION lib/cmake/CnC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cnc.pc DESTINATION lib/pkgconfig)
install(FILES cncc.bash DESTINATION share/bash-completion/completions RENAME cncc)
install(CODE "execute_process(COMMAND [[$<TARGET_FILE:cncc>]] help --man
                              OUTPUT_FILE [[${CMAKE_CURRENT_BINARY_DIR}/cncc.1]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cncc.1 DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES bin/cncc)
set(CPACK_PACKAGE_CONTACT "The cncc maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Compiler and runtime for Concurrent Collections")
set(CPACK_PACKAGE_DESCRIPTION "Turns a graph of one step per array element into a tiled, threaded MPI program.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, libfmt-dev, libopenmpi-dev, libtbb-dev, libzip-dev, openmpi-bin, pkg-config")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, libhdf5-dev, liblapacke-dev, libopenblas-openmp-dev, python3-numpy")
include(CPack)
