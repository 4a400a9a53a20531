#include "io/late_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "model/errors.hpp"

namespace cnc {

LateLibrary::LateLibrary(const char* path) : handle_(dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw RunError(fmt::format("cannot load the library for this kind of file: {}", dlerror()));
}

void* LateLibrary::find(const char* symbol) const {
  void* const address = dlsym(handle_, symbol);
  if (address == nullptr) throw RunError(fmt::format("cannot use the library for this kind of file: {}", dlerror()));
  return address;
}

}  // namespace cnc
