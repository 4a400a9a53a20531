# The Python package. It has no compiled part, and takes the nearest bin/cncc in or above its own folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cncc ${PROJECT_BINARY_DIR}/python/cncc SYMBOLIC)

# pyproject.toml puts the package in a wheel, and the installed tree inside the package.
if(SKBUILD)
  install(FILES cncc_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
elseif(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY cncc DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
endif()
