// isl's C++ bindings, an owned context with a budget, and safe calls to the functions that the bindings omit.
#pragma once

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/cpp.h>
#include <isl/ilp.h>
#include <isl/options.h>

#include <memory>
#include <type_traits>

namespace cncc::poly {

// Must outlive every object made in it.
class Context {
 public:
  Context() : context_(isl_ctx_alloc(), isl_ctx_free) { isl_options_set_on_error(get().get(), ISL_ON_ERROR_CONTINUE); }

  [[nodiscard]] isl::ctx get() const { return context_.get(); }

 private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context_;
};

// While it lives, isl throws isl::exception_quota after this many operations. Budgets do not nest: the newest one
// restarts the count, and the limit before it returns when it ends.
class Budget {
 public:
  Budget(isl::ctx context, unsigned long operations)
      : context_(context.get()), outer_(isl_ctx_get_max_operations(context_)) {
    restart(operations);
  }
  ~Budget() { restart(outer_); }
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;

 private:
  void restart(unsigned long operations) {
    isl_ctx_reset_error(context_);
    isl_ctx_reset_operations(context_);
    isl_ctx_set_max_operations(context_, operations);
  }

  isl_ctx* context_;
  unsigned long outer_;
};

namespace detail {

template <class T>
concept Object = requires(const T& object) { object.copy(); };

template <bool Take, class T>
auto unwrap(const T& argument) {
  if constexpr (!Object<T>) {
    return argument;
  } else if constexpr (Take) {
    return argument.copy();
  } else {
    return argument.get();
  }
}

template <class Result>
auto wrap(isl::ctx context, Result result) {
  if constexpr (std::is_same_v<Result, const char*>) {
    return result;
  } else if constexpr (std::is_pointer_v<Result>) {
    if (result == nullptr) isl::exception::throw_last_error(context);
    return isl::manage(result);
  } else {
    if (result < 0) isl::exception::throw_last_error(context);
    if constexpr (std::is_same_v<Result, isl_bool>) {
      return result == isl_bool_true;
    } else {
      return result;
    }
  }
}

}  // namespace detail

// Calls a C function whose object arguments are all __isl_take. They stay valid.
template <class Function, class First, class... Rest>
auto call(Function function, const First& first, const Rest&... rest) {
  return detail::wrap(first.ctx(), function(first.copy(), detail::unwrap<true>(rest)...));
}

// Calls a C function whose object arguments are all __isl_keep.
template <class Function, class First, class... Rest>
auto ask(Function function, const First& first, const Rest&... rest) {
  return detail::wrap(first.ctx(), function(first.get(), detail::unwrap<false>(rest)...));
}

}  // namespace cncc::poly
