// build: cc $FLAGS $(dirname $CASE)/jemalloc.c -o app -ltcmalloc_minimal
