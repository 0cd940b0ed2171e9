"""`python -m benchmarks [name ...]`: run every benchmark, and fail if a target is missed."""

import importlib
import pkgutil
import sys

import benchmarks

names = sys.argv[1:] or [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
missed = 0
for name in names:
    if name in ("__main__", "timing"):
        continue
    for result in importlib.import_module(f"benchmarks.{name}").run():
        verdict = "" if not result.target else "met" if result.met else "MISSED"
        print(f"{result.name:<66}{result.ratio:9.3g}  {result.target:<8}{verdict:<7}")
        if result.detail:
            print(f"    {result.detail}", flush=True)
        missed += not result.met
sys.exit(1 if missed else 0)
