"""Prints a JSON report's failures and warnings as GitHub annotations, one for each cause."""

import json
import sys


def annotate(level: str, title: str, message: str) -> None:
    def escaped(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

    print(f"::{level} title={escaped(title).replace(':', '%3A').replace(',', '%2C')}::{escaped(message)}")


def main(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        report = json.load(file)
    if report["problem"]:
        annotate("error", "verify-torch", report["problem"])
    for check in report["checks"]:
        if check["status"] in ("fail", "warn") and not check["same_as"]:
            level = "error" if check["status"] == "fail" else "warning"
            annotate(level, check["id"], f"{check['message']}\n{check['fix'] or ''}")


if __name__ == "__main__":
    main(sys.argv[1])
