#!/usr/bin/env bash
# Builds SQLite from Debian's source package, profiles an import into it, and makes a report and a page.
# Usage: sqlite.sh path/to/causal [SECONDS]
set -euo pipefail

here=$(dirname "$(realpath "$0")")
causal=$(realpath "$1")
tree=$(dirname "$(dirname "$causal")")
work=${CAUSAL_WORK:-$here/../../build/real}
mkdir -p "$work"
cd "$work"

if [[ ! -d sqlite3 ]]; then
  "$here/fetch_source.sh" sqlite3 download
  dpkg-source --extract download/sqlite3_*.dsc sqlite3 >/dev/null
  rm -r download
fi
cd sqlite3
[[ -f sqlite3.c ]] || { ./configure --disable-tcl && make sqlite3.c; } >/dev/null
[[ -f unchanged.o ]] || cc -O2 -g -c sqlite3.c -o unchanged.o
cc -O2 -g -pthread -I. -I"$tree/include" "$here/sqlite_import.c" unchanged.o -o import -lm

rm -f profile.jsonl
"$causal" run --duration "${2:-30}" --- ./import 2>/dev/null
"$causal" report
"$causal" plot --no-browser -o "$PWD/profile.html"
