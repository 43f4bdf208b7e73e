"""Fetches a source, makes our edits in it, and builds it."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from programs import sharing, switches
from subject import CorpusError, Edit, Place, Source

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parent.parent / "libcoz/include"
# Debian's Coz reads neither later DWARF nor location views, and walks stacks by frame pointers.
# Both profilers get the same build.
FLAGS = "-O2 -gdwarf-4 -gno-variable-location-views -fno-omit-frame-pointer -pthread -D_GNU_SOURCE"


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class Build:
    """A source's folder under the work folder. Each stage leaves a mark, and is not repeated while that holds."""

    def __init__(self, source: Source, work: Path) -> None:
        self.source = source
        self.folder = work / "sources" / (source.package + source.variant)
        self._archive = work / "archives" / source.archive
        self._log = work / "sources" / f"{self.folder.name}.log"

    def _all_edits(self) -> list[tuple[Edit, int | None]]:
        edits: list[tuple[Edit, int | None]] = [(e, None) for program in sharing(self.source) for e in program.edits]
        return edits + [(e, switch) for place, switch in switches(self.source).items() for e in place.edits(switch)]

    def fingerprint(self) -> str:
        """Changes with anything of ours that shapes the built program."""
        ours = [(HERE / name).read_text() for name in ("plant.h", "plant.c")]
        return digest(self.source, FLAGS, self._all_edits(), ours, files_named(self.source.make))

    def is_done(self) -> bool:
        mark = self.folder / "built"
        return mark.exists() and mark.read_text() == self.fingerprint()

    def make(self) -> None:
        configured, settings = self.folder / "configured", digest(self.source.sha256, self.source.configure, FLAGS)
        if not configured.exists() or configured.read_text() != settings:
            self._unpack()
            self._run(self.source.configure)
            configured.write_text(settings)
        self._edit()
        self._run(f'$CC $FLAGS -I"$HEADERS" -c "$HERE/plant.c" -o "$PLANT"\n{self.source.make}')
        (self.folder / "built").write_text(self.fingerprint())

    def locations(self, place: Place) -> list[str]:
        anchors = place.lines(switches(self.source)[place])
        return [f"{Path(at.file).name}:{at.line((self.folder / at.file).read_text())}" for at in anchors]

    def _fetch(self) -> None:
        self._archive.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._archive.parent) as download:
            subprocess.run([HERE / "fetch_source.sh", self.source.package, download], check=False)
            fetched = Path(download) / self.source.archive
            if not fetched.exists():
                raise CorpusError(f"apt did not deliver {fetched.name}, of Debian 12. Put it in {self._archive.parent}")
            fetched.rename(self._archive)

    def _unpack(self) -> None:
        if not self._archive.exists():
            self._fetch()
        if hashlib.sha256(self._archive.read_bytes()).hexdigest() != self.source.sha256:
            raise CorpusError(f"{self._archive} has the wrong checksum. Delete it to fetch it again")
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True)
        subprocess.run(["tar", "xf", self._archive, "--strip-components=1", "-C", self.folder], check=True)

    def _edit(self) -> None:
        """Starts from each file as it came, and writes only what differs, so that make does the least."""
        for name in {edit.at.file for edit, _ in self._all_edits()}:
            if not (self.folder / f"{name}.pristine").exists():
                shutil.copy(self.folder / name, self.folder / f"{name}.pristine")
        header = (HERE / "plant.h").read_text()
        (self.folder / "plant.h").write_text(header)
        for pristine in self.folder.rglob("*.pristine"):
            file, text = pristine.with_suffix(""), pristine.read_text()
            for edit, switch in self._all_edits():
                if self.folder / edit.at.file == file:
                    text = edit.apply(text, switch)
            text = f'#include "{self.folder}/plant.h" /* {digest(header)} */\n{text}'
            if file.read_text() != text:
                file.write_text(text)

    def _run(self, script: str) -> None:
        tools = {"CC": "gcc", "CXX": "g++", "MAKEFLAGS": f"-j{os.cpu_count()}"}
        ours = {"FLAGS": FLAGS, "HERE": str(HERE), "HEADERS": str(HEADERS), "PLANT": str(self.folder / "plant.o")}
        with self._log.open("w") as log:
            environment = tools | dict(os.environ) | ours
            done = subprocess.run(["bash", "-ec", script], cwd=self.folder, env=environment, stdout=log, stderr=log)
        if done.returncode != 0:
            raise CorpusError(f"the build failed; see {self._log}. `scripts/setup benchmark` installs what it needs")


def files_named(script: str) -> list[str]:
    """The contents of the files of ours that a script uses."""
    return [(HERE / name).read_text() for name in re.findall(r"\$HERE/([\w.]+)", script)]
