"""The tarball of scripts/package, in roots that hold nothing but one version of glibc."""

import json
import platform
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SCENARIOS = SOURCE / "tests/scenarios"
MACHINE = f"{platform.machine()}-conda-linux-gnu"
PLATFORM = "linux-aarch64" if platform.machine() == "aarch64" else "linux-64"
OLD_TOOLS = SOURCE / "build/conda/package"
OLDEST = (2, 28)
GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|rt|anl|pthread)\.so\.\d")
HOT_LINE = next(n for n, line in enumerate((SCENARIOS / "hot.h").read_text().splitlines(), 1) if "// HOT" in line)


def must(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


class Unpacked(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tree = self.folder / "some where"
        self.tree.mkdir()
        [tarball] = (SOURCE / "build/dist").glob("causal-*.tar.gz")
        must("tar", "xf", tarball, "-C", self.tree, "--strip-components=1")


class Contents(Unpacked):
    def test_need_only_the_oldest_glibc_and_what_is_carried_along(self):
        binaries = [
            file for file in self.tree.rglob("*") if file.is_file() and file.read_bytes().startswith(b"\x7fELF")
        ]
        self.assertIn(self.tree / "lib/libcoz.so", binaries)
        for file in binaries:
            headers = must("objdump", "-p", file)
            needs = headers.partition("Version References:")[2]
            for version in re.findall(r"GLIBC_(\S+)", needs):
                self.assertLessEqual(tuple(map(int, version.split("."))), OLDEST, file)
            is_injected = file.parent.name == "lib" and file.suffix == ".so"
            for name in re.findall(r"NEEDED\s+(\S+)", headers):
                is_carried = not is_injected and (self.tree / "lib/causal" / name).exists()
                self.assertTrue(GLIBC.fullmatch(name) or is_carried, f"{file} needs {name}")
            for path in re.findall(r"R(?:UN)?PATH\s+(\S+)", headers):
                self.assertRegex(path, r"^\$ORIGIN[^:]*$", file)

    def test_have_the_licences_of_the_libraries(self):
        names = " ".join(path.name for path in (self.tree / "share/doc/causal/licences").rglob("*"))
        for name in ("elfutils", "libiberty", "libzydis", "LGPL-3"):
            self.assertIn(name, names)


class MainJob:
    """The programs are built for the same glibc that they run on."""

    sysroot: Path

    def build(self, source, *flags, output="app"):
        compiler = OLD_TOOLS / "bin" / f"{MACHINE}-{'g++' if source.suffix == '.cpp' else 'gcc'}"
        usual = ["-O2", "-g", "-pthread", "-D_GNU_SOURCE", "-static-libgcc", f"-I{self.tree}/include"]
        must(compiler, f"--sysroot={self.sysroot}", *usual, source, *flags, "-ldl", "-lrt", "-o", self.folder / output)

    def alone(self, *command):
        root = ["--ro-bind", self.sysroot / "lib64", "/lib64", "--symlink", "lib64", "/lib", "--tmpfs", "/tmp"]
        root += ["--bind", "/proc", "/proc", "--dev", "/dev", "--bind", self.folder, "/here", "--chdir", "/here"]
        return must("bwrap", *root, "--clearenv", *command)

    def causal(self, *words):
        return self.alone("some where/bin/causal", *words)

    def expect_understood(self):
        alone = self.alone("./app")
        self.assertEqual(self.causal("run", "---", "./app"), alone)
        report = json.loads(self.causal("report", "--json"))
        self.assertTrue(any(line["location"].endswith(f"hot.h:{HOT_LINE}") for line in report["samples"]))
        self.assertEqual(self.causal("heap", "---", "./app"), alone)

    def test_profiles_the_example(self):
        self.build(SOURCE / "benchmarks/examples/pipeline.cpp", "-static-libstdc++")
        self.causal("run", "--duration", "2", "---", "./app")
        self.assertTrue(json.loads(self.causal("report", "--json"))["points"][0]["targets"])
        self.causal("plot", "--no-browser")
        self.assertIn("pipeline.cpp:", (self.folder / "profile.html").read_text())
        self.assertIn("the runtime is at", self.causal("doctor", "./app"))

    def test_follows_a_library_that_takes_the_place_of_another(self):
        self.build(SCENARIOS / "reloaded_plugins.c", "-DFIRST", "-shared", "-fPIC", output="a.so")
        self.build(SCENARIOS / "plugin.c", "-DLIBRARY", "-shared", "-fPIC", output="b.so")
        self.build(SCENARIOS / "reloaded_plugins.c")
        self.expect_understood()

    def test_passes_each_call_to_the_version_that_was_meant(self):
        self.build(SCENARIOS / "versioned_calls.c")
        self.expect_understood()

    def test_names_who_holds_the_heap_and_counts_progress(self):
        self.build(SOURCE / "tests/end_to_end/heap/programs/threads.c")
        self.causal("heap", "---", "./app")
        self.assertIn("threads.c:", self.causal("report", "causal.heap"))
        self.build(SCENARIOS / "plain.c")
        results = json.loads(self.causal("bench", "-N", "-r", "2", "--json", "./app"))["results"]
        self.assertTrue(any(name.startswith("throughput") for name in results[0]["metrics"]))


class OnTheOldestGlibc(MainJob, Unpacked):
    sysroot = OLD_TOOLS / MACHINE / "sysroot"


class OnARecentGlibc(MainJob, Unpacked):
    @classmethod
    def setUpClass(cls):
        cls.sysroot = Path(must(SOURCE / "scripts/conda", "recent", f"sysroot_{PLATFORM}=2.39").strip())
        cls.sysroot /= f"{MACHINE}/sysroot"
