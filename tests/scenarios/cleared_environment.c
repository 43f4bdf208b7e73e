// A child that clears its environment cannot be followed.
// build: cc $FLAGS $PLAIN -o app
// start: env -i ./app
// says: some programs could not be followed
