// build: cc $FLAGS -static $PLAIN -o app 2>/dev/null
// heap: refuses
// says: the program is statically linked
