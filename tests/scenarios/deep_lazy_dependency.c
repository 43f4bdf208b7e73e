// The same as deep_binding.c, in a dependency of the library, whose calls are bound at their first use.
// build: cc $FLAGS -DLIBRARY -shared -fPIC -Wl,-z,lazy,--hash-style=sysv $(dirname $CASE)/deep_binding.c -o libwork.so && cc -shared -xc /dev/null -Wl,--no-as-needed,-rpath,$PWD -L. -lwork -o plugin.so && cc $FLAGS $CASE -o app
#include "deep_binding.c"
