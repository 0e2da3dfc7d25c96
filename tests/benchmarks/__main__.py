"""Prints every speed table. Each benchmark has a process of its own, so that none warms another."""

import subprocess
import sys

for benchmark in ("analysis", "photos", "window", "commands", "upscaling", "studies", "exchange", "stress"):
    print(f"\n{benchmark}", flush=True)
    subprocess.run([sys.executable, "-m", *f"tests.benchmarks.{benchmark}".split()], check=True)
