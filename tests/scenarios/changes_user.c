// A child that runs as another user cannot reach the shared memory.
// needs: root
// build: cc $FLAGS $PLAIN -o app
// start: setpriv --reuid=65534 --regid=65534 --clear-groups ./app
// says: some programs could not be followed
