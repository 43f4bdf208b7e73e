#!/usr/bin/env bash
# Runs a command on the first of several test hosts, which are network namespaces on this machine. It needs root.
# Usage: hosts.sh COUNT DELAY COMMAND...
#
# Host N is 10.9.0.N, and has its own name and its own clock. DELAY is "none", or what wirefilter adds to each other
# host's link, in milliseconds and with jitter, as in 2+1. Open MPI and MPICH are set up to start ranks there.
set -euo pipefail

if [[ $1 == 10.9.0.* ]]; then # As the remote shell of mpirun.
  number=${1##*.}
  exec ip netns exec "host$number" unshare --uts --time --monotonic $((number * 86400)) --fork \
    sh -c "hostname host$number; ${*:2}"
fi
if (($$ != 1)); then # Nothing outlives the command, and nothing outside is touched.
  exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi

count=$1 delay=$2
mount -t tmpfs none /run
ip link add hub type bridge
ip link set hub up
for number in $(seq "$count"); do
  ip netns add "host$number"
  ip link add "link$number" type veth peer name eth0 netns "host$number"
  ip -n "host$number" address add "10.9.0.$number/24" dev eth0
  for device in lo eth0; do ip -n "host$number" link set "$device" up; done
  ip link set "link$number" master hub up
  [[ $delay != none && $number != 1 ]] || continue
  ip link add "near$number" type bridge
  for tap in a b; do ip tuntap add "$tap$number" mode tap; done
  ip link set "near$number" up
  ip link set "link$number" master "near$number"
  ip link set "a$number" master "near$number" up
  ip link set "b$number" master hub up
  # The wire must not wait for a processor that a rank is polling on.
  chrt --fifo 1 vde_switch --daemon --hub --tap "a$number" --sock "/run/switch$number" </dev/null
  sleep infinity | chrt --fifo 1 wirefilter -v "/run/switch$number:tap://b$number" -d "$delay" >/run/wire.log 2>&1 &
  ip netns exec host1 ping -q -c 1 -w 10 "10.9.0.$number" >/dev/null
done

script=$(realpath "$0")
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent=$script
export OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ob1 OMPI_MCA_btl_tcp_if_include=10.9.0.0/24
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_rtc=^hwloc
export HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$script UCX_TLS=self,tcp
ip netns exec host1 "${@:3}"
