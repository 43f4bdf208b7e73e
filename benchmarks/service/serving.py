"""A dormant copy of server.c, under the load of a client that is not profiled."""

import mmap
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORDS_OF_BOARD = 65


@dataclass
class Service:
    causal: Path
    folder: Path
    server: subprocess.Popen[bytes]
    client: subprocess.Popen[bytes]
    board: memoryview

    def attach(self, *flags: str) -> subprocess.Popen[str]:
        command = [str(self.causal), "attach", str(self.server.pid), *flags]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def reading(self) -> tuple[float, int]:
        """The time, and the answers so far. It fails if one was lost."""
        if self.server.poll() is not None or self.client.poll() is not None:
            raise SystemExit(f"a request was lost: server {self.server.returncode}, client {self.client.returncode}")
        return time.perf_counter(), self.board[0]

    def rate(self, seconds: float) -> float:
        began, before = self.reading()
        time.sleep(seconds)
        ended, after = self.reading()
        return (after - before) / (ended - began)

    def stalls_over(self, milliseconds: float) -> int:
        return sum(self.board[1 + round(4 * milliseconds) :])

    def proc_file(self, name: str) -> str:
        return Path(f"/proc/{self.server.pid}/{name}").read_text()


@contextmanager
def serving(causal: Path, rate: int = 0, *build_flags: str) -> Iterator[Service]:
    """With a rate of 0 the load is closed."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = ["-O2", "-g", "-pthread", f"-I{causal.parent.parent / 'include'}", *build_flags]
        subprocess.run(["cc", *flags, HERE / "server.c", "-o", "server"], cwd=folder, check=True)
        (folder / "board").write_bytes(bytes(8 * WORDS_OF_BOARD))
        with (folder / "board").open("r+b") as file:
            board = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        server = subprocess.Popen([causal, "serve", "---", "./server", "serve", "socket", "board"], cwd=folder)
        client = subprocess.Popen(["./server", "load", "socket", "board", str(rate)], cwd=folder)
        try:
            time.sleep(0.5)
            yield Service(causal, folder, server, client, board)
        finally:
            for process in (client, server):
                process.kill()
                process.wait()
