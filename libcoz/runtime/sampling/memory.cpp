// The compiler emits calls to these. Private copies keep a signal handler out of a sanitizer's interceptors.
#include <cstddef>

asm(".hidden memset\n .hidden memcpy\n .hidden memmove\n .hidden strlen");

extern "C" {

void* memset(void* to, int value, std::size_t size) {
  auto* bytes = static_cast<volatile unsigned char*>(to);
  while (size-- > 0) bytes[size] = static_cast<unsigned char>(value);
  return to;
}

void* memmove(void* to, const void* from, std::size_t size) {
  auto* target = static_cast<volatile unsigned char*>(to);
  const auto* source = static_cast<const unsigned char*>(from);
  for (std::size_t n = 0; n < size; ++n) {
    const std::size_t i = to < from ? n : size - 1 - n;
    target[i] = source[i];
  }
  return to;
}

void* memcpy(void* to, const void* from, std::size_t size) { return memmove(to, from, size); }

std::size_t strlen(const char* text) {
  std::size_t length = 0;
  while (static_cast<const volatile char*>(text)[length] != '\0') ++length;
  return length;
}
}
