// With hardly any room for queued signals, most threads get no timer.
// build: cc $FLAGS -DTHREADS=50 $(dirname $CASE)/many_threads.c -o app
// under: prlimit --sigpending=20
// says: some threads went unsampled
