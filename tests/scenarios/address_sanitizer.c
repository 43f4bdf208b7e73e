// build: cc $FLAGS -fsanitize=address $(dirname $CASE)/forked_workers.c -o app
