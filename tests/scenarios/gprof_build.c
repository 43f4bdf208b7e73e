// A -pg program has a __gmon_start__ of its own, so its libraries are first seen when they are sampled.
// build: cc $FLAGS -DLIBRARY -shared -fPIC $(dirname $CASE)/plugin.c -o plugin.so && cc $FLAGS -pg -rdynamic $(dirname $CASE)/plugin.c -o app
