# For find_program: whether this Python has each of the `modules`.
function(cncc_python_has_modules result python)
  list(JOIN modules ", " names)
  execute_process(COMMAND ${python} -c "import sys, ${names}; assert sys.version_info >= (3, 11)" RESULT_VARIABLE failed
                  OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Makes the test Python.<part> from that class of a file here.
function(cncc_add_python_test python file part)
  add_test(NAME Python.${part} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${part})
  set(environment CNCC_BUILD=${PROJECT_BINARY_DIR} CNCC_CACHE=${PROJECT_BINARY_DIR}/cache MPIRUN=${MPIEXEC_EXECUTABLE}
                  PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 CC=${CMAKE_C_COMPILER} ${ARGN})
  set_tests_properties(Python.${part} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
endfunction()

# Python itself is not built with a sanitizer, and so cannot load a library that is.
if(CNCC_SANITIZE)
  return()
endif()

set(modules numpy h5py mpi4py matplotlib)
find_program(CNCC_TEST_PYTHON python3 VALIDATOR cncc_python_has_modules)
if(NOT CNCC_TEST_PYTHON)
  message(STATUS "No python3 has NumPy, h5py, mpi4py and Matplotlib, so the tests of Python are left out.")
  return()
endif()
foreach(part Arrays Calls Stopping Loading)
  cncc_add_python_test(${CNCC_TEST_PYTHON} module_test.py ${part})
endforeach()
foreach(part Npz Text)
  cncc_add_python_test(${CNCC_TEST_PYTHON} files_test.py ${part})
endforeach()
if(CNCC_HDF5 AND HDF5_FOUND)
  cncc_add_python_test(${CNCC_TEST_PYTHON} files_test.py Hdf5)
else()
  cncc_add_python_test(${CNCC_TEST_PYTHON} files_test.py WithoutHdf5)
endif()
cncc_add_python_test(${CNCC_TEST_PYTHON} c_interface_test.py CInterface)
cncc_add_python_test(${CNCC_TEST_PYTHON} manual_test.py Manual)

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND NOT DEFINED ENV{CONDA_PREFIX})
  cncc_add_python_test(${CNCC_TEST_PYTHON} installs_test.py Deb)
endif()

# pip builds cncc anew each time, which is quick only where the compiler's cache has this build's objects.
set(modules numpy pip scikit_build_core)
find_program(CNCC_PIP_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build-pip/bin VALIDATOR cncc_python_has_modules)
if(CNCC_PIP_PYTHON AND CCACHE AND CMAKE_UNITY_BUILD)
  cncc_add_python_test(${CNCC_PIP_PYTHON} installs_test.py Pip CXX=${CMAKE_CXX_COMPILER}
                       CMAKE_ARGS=-DCNCC_WERROR=${CNCC_WERROR})
else()
  message(STATUS "The tests of pip are left out. They need scikit-build-core, ccache and a unity build.")
endif()
