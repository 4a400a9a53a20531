// A shared library that is loaded when a file first needs it. Linking HDF5 and libzip would add dozens of libraries to
// the build and the start of every program, and to each caller's own link line.
#pragma once

namespace cnc {

class LateLibrary {
 public:
  // Throws RunError. The library is never unloaded.
  explicit LateLibrary(const char* path);

  // Throws RunError.
  [[nodiscard]] void* find(const char* symbol) const;

 private:
  void* handle_;
};

}  // namespace cnc

// A function or a variable of the library, with the type that its header declares.
#define CNC_LATE_SYMBOL(library, name) (*reinterpret_cast<decltype(&(name))>((library).find(#name)))
