#!/usr/bin/env bash
# Measures how the launchers' traffic and the profile grow with a job's ranks. It needs root.
# Usage: scale.sh CAUSAL [RANKS...]
#
# The ranks share one test host and talk through shared memory, so its loopback carries the launchers' messages alone.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
causal=$(realpath "$1")

if [[ -z ${ON_TEST_HOST:-} ]]; then
  ON_TEST_HOST=1 exec "$here/hosts.sh" 1 none "$here/scale.sh" "$causal" "${@:2}"
fi
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"
mpicc.openmpi -O2 -g "-I${causal%/bin/*}/include" "$here/patterns.c" -o patterns

slices() { grep -c -E '"type":"experiment"|"slowdown":' profile.jsonl || true; }
reading() { echo "$(slices) $(awk '$1 == "lo:" { print $2 }' /proc/net/dev) $(stat -c %s profile.jsonl)"; }

counts=("${@:2}")
((${#counts[@]} > 0)) || counts=(2 8 64)
echo "ranks slices  bytes sent per slice  per rank  profile bytes per slice"
for ranks in "${counts[@]}"; do
  head -c 24 /dev/zero >board
  : >profile.jsonl
  mpirun.openmpi --oversubscribe --mca btl self,vader -n "$ranks" "$causal" run --- ./patterns allreduce board >log 2>&1 &
  while (($(slices) < 3)); do kill -0 $! && sleep 0.2; done
  before=$(reading)
  sleep 12
  awk -v ranks="$ranks" '{ n = $4 - $1; sent = ($5 - $2) / n
    printf "%5d %6d %21d %9d %24d\n", ranks, n, sent, sent / ranks, ($6 - $3) / n }' <<<"$before $(reading)"
  printf '\1' | dd of=board bs=1 seek=8 conv=notrunc status=none
  wait $!
done
