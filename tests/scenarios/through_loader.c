// The program is an argument of the dynamic loader, as in a bundle that brings its own libraries.
// build: cc $FLAGS -Wl,--build-id=none $PLAIN -o app && ln -s $(ldd app | grep -o '/[^ ]*ld-linux[^ ]*') loader
// start: ./loader --library-path . ./app
