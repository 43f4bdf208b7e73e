// build: cc $FLAGS -static $PLAIN -o app 2>/dev/null
// says: the program is statically linked
