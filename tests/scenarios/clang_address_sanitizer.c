// Clang links the sanitizer into the program, in front of our wrappers.
// build: clang $FLAGS -fsanitize=address $(dirname $CASE)/jemalloc.c -o app
