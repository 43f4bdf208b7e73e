// build: cc $FLAGS -fsanitize=thread $(dirname $CASE)/jemalloc.c -o app
// under: setarch -R
