#!/usr/bin/env python3
"""usage: seeds.py [SEEDS [FIXTURE...]]

Runs smoke on published builds with 20 seeds each, and lists each check that fails or that `ops` warns of.
"""

from __future__ import annotations

import sys
from collections import defaultdict

from common import VERSIONS, published, verify


def main(seeds: int, builds: list[str]) -> None:
    for name in builds:
        findings: dict[str, list[str]] = defaultdict(list)
        for seed in range(1, seeds + 1):
            # Every other run fills fresh memory with junk, which shows up a kernel that reads it.
            junk = {"MALLOC_PERTURB_": str(seed)} if seed % 2 == 0 else {}
            for check in verify("--torch", published(name), "--seed", seed, env=junk)["checks"]:
                if check["status"] == "fail" or (check["status"] == "warn" and check["suite"] == "ops"):
                    findings[f"{check['status']} {check['id']}"].append(f"seed {seed}: {check['message']}")
        print(f"{name}: {len(findings)} checks failed or warned in {seeds} seeds", flush=True)
        for title, messages in findings.items():
            print(f"  {title}, {len(messages)} times;", " | ".join(messages[0].splitlines()[:3]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20, sys.argv[2:] or list(VERSIONS.values()))
