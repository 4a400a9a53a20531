#pragma once

namespace cnc {

// While it lives, OpenMP, OpenBLAS and MKL start no threads for this thread's calls: tiles already fill the cores.
class SerialLibraries {
 public:
  SerialLibraries();
  ~SerialLibraries();
  SerialLibraries(const SerialLibraries&) = delete;
  SerialLibraries& operator=(const SerialLibraries&) = delete;

 private:
  int openmp_threads_ = 0;
  int openblas_threads_ = 0;
  int mkl_threads_ = 0;
};

}  // namespace cnc
