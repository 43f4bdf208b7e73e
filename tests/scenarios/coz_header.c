// Built with the header of Debian's Coz.
// build: cc -O2 -g -I$(dirname $CASE) $PLAIN -o app
