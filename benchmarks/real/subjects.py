"""The real programs: where slowdowns are planted in each, how it is built, and how it is put under load."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Edit:
    """Puts `code` on a line of its own after the first `after` that follows `function`."""

    file: str
    function: str
    after: str
    code: str


@dataclass(frozen=True)
class Subject:
    """`build` gets $FLAGS and $PLANT_OBJECT. `load` starts its program through $THROUGH, and lasts $SECONDS_TO_RUN."""

    package: str
    prepare: str
    edits: tuple[Edit, ...]
    build: str
    load: str

    def plants(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.code.startswith("PLANT(")]

    def make(self, work: Path, headers: Path) -> Path:
        """Returns the folder that it is built in. Delete the folder to build it again."""
        folder = work / f"{self.package}-planted"
        if (folder / "built").exists():
            return folder
        subprocess.run(["rm", "-rf", folder], check=True)
        subprocess.run([HERE / "fetch_source.sh", self.package, folder], check=True)
        # Debian's Coz reads no later DWARF.
        flags = f"-O2 -gdwarf-3 -pthread -D_GNU_SOURCE -I{headers} -I{HERE}"
        settings = f"HERE={HERE} FLAGS='{flags}' PLANT_OBJECT={folder}/plant.o"
        shell = ["bash", "-ec"]
        prepare = f"{settings}; cc $FLAGS -c $HERE/plant.c -o plant.o; {self.prepare}"
        subprocess.run([*shell, prepare], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        for edit in self.edits:
            text = (folder / edit.file).read_text()
            at = text.index("\n", text.index(edit.after, text.rindex(edit.function))) + 1
            header = "" if text.startswith('#include "plant.h"') else '#include "plant.h"\n'
            (folder / edit.file).write_text(f"{header}{text[:at]}{edit.code};\n{text[at:]}")
        subprocess.run(
            [*shell, f"{settings}; {self.build}; touch built"], cwd=folder, check=True, stdout=subprocess.DEVNULL
        )
        return folder


SQLITE = Subject(
    package="sqlite3",
    prepare="./configure --disable-tcl; make sqlite3.c",
    edits=(
        Edit("sqlite3.c", "int sqlite3BtreeInsert(", "){", "PLANT(0, 1500)"),
        Edit("sqlite3.c", "static int balance_nonroot(", "){", "PLANT(1, 30000)"),
        Edit("sqlite3.c", "static void sumStep(", "){", "PLANT(2, 4000)"),  # Only the reader's thread comes here.
    ),
    build="cc $FLAGS -I. -include plant.h $HERE/sqlite_inserts.c sqlite3.c plant.o -o inserts -lm",
    load="timeout --foreground $SECONDS_TO_RUN $THROUGH ./inserts",
)

MEMCACHED = Subject(
    package="memcached",
    prepare='./configure --disable-docs --disable-coverage --disable-extstore CFLAGS="$FLAGS"',
    edits=(
        Edit("thread.c", "item *item_get(", "item_lock(hv);", "PLANT(0, 3000)"),
        Edit("thread.c", "enum store_item_type store_item(", "item_lock(hv);", "PLANT(1, 9000)"),
        Edit("items.c", "static void *lru_maintainer_thread(", "usleep(to_sleep);", "PLANT(2, 50000)"),
        Edit("proto_text.c", "void process_command_ascii(", "assert(c != NULL);", "PLANT_PROGRESS"),
    ),
    build='make -j"$(nproc)" memcached CFLAGS="$FLAGS -Wno-error" LDFLAGS=$PLANT_OBJECT',
    # Server and load generator have a processor each, or the kernel moves them about and the rate with them.
    load="""port=$((20000 + $$ % 10000))
        taskset -c 0 timeout --foreground $((SECONDS_TO_RUN + 1)) \\
            $THROUGH ./memcached -u "$(id -un)" -l 127.0.0.1 -p $port -t 1 -m 256 &
        sleep 0.7
        taskset -c 1 memcaslap -s 127.0.0.1:$port -T 1 -c 16 -X 128 -t ${SECONDS_TO_RUN}s
        wait""",
)

ENCODER = "src/liblzma/common/stream_encoder_mt.c"
XZ = Subject(
    package="xz-utils",
    prepare='./configure --disable-shared --disable-nls --disable-doc --disable-sandbox CFLAGS="$FLAGS"',
    edits=(
        Edit(ENCODER, "\nworker_encode(", "size_t in_limit = in_size;", "PLANT(0, 250000)"),
        Edit("src/liblzma/check/check.c", "\nlzma_check_update(", "{", "PLANT(1, size * 5)"),
        Edit(ENCODER, "\nstream_encode_in(", "size_t thr_in_size =", "PLANT(2, 15000)"),  # In the thread that reads.
        Edit(ENCODER, "\nworker_encode(", "out_pos, out_size, action);", "PLANT_PROGRESS"),
    ),
    build="""make -j"$(nproc)" -C src/liblzma CFLAGS="$FLAGS"
        make -j"$(nproc)" -C src/xz LDFLAGS=$PLANT_OBJECT
        cat src/liblzma/*/*.c | head -c 262144 > block; cat $(yes block | head -800) > input""",
    load="timeout --foreground $SECONDS_TO_RUN $THROUGH src/xz/xz -0 -T2 --block-size=256KiB -c $(yes input|head -99)",
)

SUBJECTS = (SQLITE, MEMCACHED, XZ)
