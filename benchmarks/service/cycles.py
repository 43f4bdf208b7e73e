#!/usr/bin/env python3
"""Attach to a server under load again and again, with faults. It fails if the server is harmed, or leaks.

A cycle ends as it should, or by Ctrl-C, SIGKILL or SIGSTOP at a random moment; or two launchers start at once.
"""

import argparse
import random
import re
import signal
import time
from collections import Counter
from pathlib import Path

from serving import Service, serving

FAULTS = ("none", "interrupt", "kill", "stop", "two at once")
CYCLES_PER_CHECK = 19
# The largest costs, and breakpoints or a chosen point in some cycles.
FLAGS: tuple[list[str], ...] = (
    [],
    ["--max-slowdown=100", "--max-pause=none"],
    ["-p", "handle_request"],
    ["--speedups=90"],
)


def is_sampled(service: Service) -> bool:
    return "perf_event" in service.proc_file("maps") or service.proc_file("timers") != ""


def private_memory(service: Service) -> int:
    """Without the runtime's static tables, which follow its file. Its cache of unwind rules fills up there."""
    mappings = re.split(r"\n(?=[0-9a-f]+-)", service.proc_file("smaps"))
    del mappings[max(place for place, mapping in enumerate(mappings) if "libcoz.so" in mapping) + 1]
    return sum(int(re.findall(r"Anonymous:\s*(\d+)", mapping)[0]) for mapping in mappings)


def footprint(service: Service) -> dict[str, int]:
    return {
        "mappings": service.proc_file("maps").count("\n"),
        "descriptors": len(list(Path(f"/proc/{service.server.pid}/fd").iterdir())),
        "address space kB": int(re.findall(r"VmSize:\s*(\d+)", service.proc_file("status"))[0]),
        "private kB": private_memory(service),
        "shared kB": int(re.findall(r"RssShmem:\s*(\d+)", service.proc_file("status"))[0]),
    }


def run_cycle(service: Service, fault: str, waits: bool) -> float:
    """Returns how long the server went on being sampled, if that was waited for."""
    flags = [
        "--output=/dev/null",
        f"--duration={0.15 if fault in ('none', 'two at once') else 5}",
        *random.choice(FLAGS),
    ]
    launchers = [service.attach(*flags) for _ in range(2 if fault == "two at once" else 1)]
    if fault in ("none", "two at once"):
        outcomes = [(launcher.communicate()[0], launcher.returncode) for launcher in launchers]
        if all(code != 0 for _, code in outcomes) or any(
            code != 0 and "already" not in said for said, code in outcomes
        ):
            raise SystemExit(f"attach failed: {outcomes}")
    else:
        time.sleep(random.uniform(0, 0.3))
        launchers[0].send_signal({"interrupt": signal.SIGINT, "kill": signal.SIGKILL, "stop": signal.SIGSTOP}[fault])
    ended = time.perf_counter()
    while waits and is_sampled(service):
        if time.perf_counter() > ended + 1:
            raise SystemExit(f"the server is still sampled a second after the fault '{fault}'")
        time.sleep(0.01)
    lingered = time.perf_counter() - ended
    if launchers[0].returncode is None:
        launchers[0].kill()
        launchers[0].communicate()
    return lingered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("causal", type=lambda path: Path(path).resolve(), help="path of `causal`")
    parser.add_argument("--cycles", type=int, default=1000)
    options = parser.parse_args()
    random.seed(1)
    faults: Counter[str] = Counter()
    longest = 0.0
    with serving(options.causal) as service:
        plain = service.rate(2)
        for cycle in range(options.cycles):
            fault = FAULTS[cycle % len(FAULTS)]
            faults[fault] += 1
            longest = max(longest, run_cycle(service, fault, cycle % CYCLES_PER_CHECK == 0))
            service.reading()
            if cycle == options.cycles // 2:
                run_cycle(service, "none", True)
                halfway = footprint(service)
        run_cycle(service, "none", True)
        at_end = footprint(service)
        print(f"cycles: {dict(faults)}; {service.reading()[1]} requests, and none lost")
        print(f"sampled for at most {longest:.2f} s after a fault; then at {service.rate(2) / plain:.0%} of its rate")
        print(f"halfway: {halfway}\nat the end: {at_end}")
    # The shared memory has a fixed size, of which a little more may be touched.
    if any(at_end[name] > halfway[name] + (1024 if name == "shared kB" else 0) for name in at_end):
        raise SystemExit("the server leaks")


if __name__ == "__main__":
    main()
