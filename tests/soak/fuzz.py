"""Runs each target of tests/fuzz under libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.

Time is counted in CPU seconds, so a busy machine makes the run longer and not weaker. Corpora, logs
and findings stay in build/fuzz, and the next run goes on from those corpora.
"""

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/fuzz"
TARGETS = sorted(path.stem for path in (ROOT / "tests/fuzz/targets").glob("*.c"))
# No input is over 20 kB, so none has a reason to take this much memory or this long.
LIMITS = ["-malloc_limit_mb=300", "-rss_limit_mb=2048"]
SLOWEST_INPUT_CPU_S = 10


@dataclass
class Outcome:
    target: str
    cpu_s: float
    status: int
    log: Path

    def figure(self, pattern: str) -> int:
        found = re.findall(pattern, self.log.read_text(errors="replace"), re.MULTILINE)
        return int(found[-1]) if found else 0

    def __str__(self) -> str:
        runs = self.figure(r"^(?:#|stat::number_of_executed_units: )(\d+)")
        edges = self.figure(r"^#\d+\s.* cov: (\d+)")
        verdict = f"FINDING: see {self.log}" if self.status else "clean"
        return f"{self.target:<12}{runs:>12,}{edges:>8,}{self.cpu_s:>8.0f}  {verdict}"


def build(jobs: int) -> Path:
    flags = f"-O1 -fsanitize-coverage-ignorelist={ROOT}/tests/fuzz/guided/unguided.txt"
    subprocess.run(["cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", "--log-level=WARNING",
                    "-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=Debug",
                    f"-DCMAKE_C_FLAGS={flags}",
                    f"-DCMAKE_C_COMPILER_LAUNCHER={shutil.which('ccache') or ''}",
                    "-DVX_SANITIZE=address,undefined,fuzzer-no-link"],
                   check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["ninja", "-C", BUILD, "-j", str(jobs), "voxel-fuzz"], check=True,
                   stdout=sys.stderr)
    return BUILD / "tests/fuzz/voxel-fuzz"


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def supervise(fuzzer: subprocess.Popen[bytes], scratch: Path, wanted_s: float) -> float:
    """Ends the fuzzer when it has had its time, or when one input has taken too much of it."""
    cpu_s, progress, progress_at_s = 0.0, b"", 0.0
    while fuzzer.poll() is None:
        cpu_s = cpu_seconds(fuzzer.pid)
        latest = b"".join(path.read_bytes() for path in scratch.glob("*/runs"))
        if latest != progress:
            progress, progress_at_s = latest, cpu_s
        if cpu_s - progress_at_s > SLOWEST_INPUT_CPU_S:
            fuzzer.send_signal(signal.SIGABRT)  # it prints its stack and keeps the input
            fuzzer.wait()
        elif cpu_s >= wanted_s:
            fuzzer.send_signal(signal.SIGUSR1)  # it ends after the input in hand
        time.sleep(0.5)
    return cpu_s


def fuzz(program: Path, target: str, minutes: float) -> Outcome:
    folder = BUILD / "runs" / target
    corpus, log = folder / "corpus", folder / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    for finding in (ROOT / "tests/fuzz/findings" / target).glob("*"):
        shutil.copy(finding, corpus)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, log.open("wb") as output:
        command = [str(program), f"--target={target}"]
        environment = {**os.environ, "TMPDIR": scratch, "UBSAN_OPTIONS": "print_stacktrace=1",
                       "ASAN_OPTIONS": "malloc_context_size=8:quarantine_size_mb=64"}
        max_size = int(subprocess.check_output([*command, f"--seeds={corpus}"], env=environment))
        with subprocess.Popen([*command, *LIMITS, f"-max_len={max_size}", "-print_final_stats=1",
                               "-report_slow_units=1200", f"-artifact_prefix={folder}/", corpus],
                              env=environment, stdout=output, stderr=output) as fuzzer:
            cpu_s = supervise(fuzzer, Path(scratch), minutes * 60)
    outcome = Outcome(target, cpu_s, fuzzer.returncode, log)
    print(outcome, flush=True)
    return outcome


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev soak fuzz", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of CPU for each; default: 10")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at once")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=TARGETS, metavar="TARGET",
                        help=f"of {', '.join(TARGETS)}")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        program = Path(shutil.copy(build(options.jobs), folder))  # a rebuild must not replace it
        print(f"{'target':<12}{'runs':>12}{'edges':>8}{'CPU s':>8}", flush=True)
        with ThreadPoolExecutor(options.jobs) as pool:
            outcomes = list(pool.map(lambda name: fuzz(program, name, options.minutes),
                                     options.only))
    if not any(outcome.status for outcome in outcomes):
        return 0
    print("Mend each finding, and keep its input in tests/fuzz/findings/TARGET.")
    return 1


if __name__ == "__main__":
    sys.exit(main())
