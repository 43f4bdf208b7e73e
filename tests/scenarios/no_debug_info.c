// build: cc $FLAGS -g0 $PLAIN -o app
// says: no debug information in
