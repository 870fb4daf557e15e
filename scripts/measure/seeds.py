#!/usr/bin/env python3
"""Runs smoke on healthy builds with 20 seeds each, and lists every failure."""

from common import HEALTHY, published, verify

BUILDS = ("conda-2.14.1-mkl", HEALTHY, "conda-2.9.1-generic", "conda-2.6.0-mkl", "conda-2.4.1-mkl")


def main() -> None:
    for name in BUILDS:
        failures = [
            f"seed {seed}: {check['id']}: {check['message']}"
            for seed in range(1, 21)
            for check in verify("--torch", published(name), "--seed", seed)["checks"]
            if check["status"] == "fail"
        ]
        print(f"{name}: {len(failures)} failures in 20 seeds", *failures, sep="\n  ", flush=True)


if __name__ == "__main__":
    main()
