// A script starts a program whose sanitizer wants to be the first library.
// build: cc $FLAGS -fsanitize=address $PLAIN -o app
// start: sh -c './app; echo after'
