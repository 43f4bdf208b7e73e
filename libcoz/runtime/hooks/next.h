// The definition that a wrapper stands in front of.
#pragma once

#include "delay/time.h"

namespace causal::runtime {

// Every wrapped function takes at most six integers or pointers and returns one, so one signature serves for all.
struct Arguments {
  long words[6];

  template <class T>
  T get(int index) const {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(words[index]);
    } else {
      return static_cast<T>(words[index]);
    }
  }
};

// Each is found when the library loads, so that a call from a signal handler never enters the loader.
// A call that comes earlier finds its own.
struct Next {
  const char* name;
  Relaxed<void*> address;

  template <class Function>
  Function* as() {
    void* found = address.get();
    return reinterpret_cast<Function*>(found != nullptr ? found : find());
  }

  [[gnu::always_inline]] long operator()(const Arguments& a) {
    return as<long(long, long, long, long, long, long)>()(a.words[0], a.words[1], a.words[2], a.words[3], a.words[4],
                                                          a.words[5]);
  }

  void* find();
};

#define CAUSAL_NEXT(symbol)                                                     \
  [[gnu::used, gnu::section("causal_next"),                                     \
    gnu::aligned(16)]] static constinit ::causal::runtime::Next next_##symbol { \
#symbol                                                                     \
  }

// Declares `wrap_SYMBOL`, exported as SYMBOL without meeting libc's own declaration of it.
#define CAUSAL_EXPORT(result, symbol, ...) CAUSAL_EXPORT_AS(#symbol, result, symbol, __VA_ARGS__)
#define CAUSAL_EXPORT_AS(label, result, symbol, ...)                                      \
  extern "C" [[gnu::visibility("default")]] result wrap_##symbol(__VA_ARGS__) asm(label); \
  result wrap_##symbol(__VA_ARGS__)

}  // namespace causal::runtime
