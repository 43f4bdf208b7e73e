// Debug information in a .dwo file.
// build: cc $FLAGS -gsplit-dwarf -c $PLAIN -o plain.o && cc plain.o -o app
