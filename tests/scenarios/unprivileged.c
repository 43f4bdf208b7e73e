// An ordinary user profiles it.
// needs: root
// build: cc $FLAGS $PLAIN -o app
// under: setpriv --reuid=65534 --regid=65534 --clear-groups
