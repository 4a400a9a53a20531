# What cncc needs, from conda-forge. `./bootstrap --conda` installs it into build-conda/.
name: cncc
channels:
  - conda-forge
dependencies:
  - antlr=4.13
  - antlr-cpp-runtime=4.13
  - cmake>=3.25
  - fmt
  - gcc
  - gfortran
  - gmock
  - graphviz
  - gtest
  - gxx
  - h5py
  - hdf5
  - isl
  - liblapacke
  - libzip
  - matplotlib-base
  - mpi4py
  - ninja
  - nlohmann_json
  - numpy
  - openblas
  - openmpi
  - pkg-config
  - tbb-devel
