"""Reading a million rows, in each form."""

import csv
import gzip
import json
import random
import tempfile
import time
from pathlib import Path

from textcnn_v1.cli.output import print_table
from textcnn_v1.data.named import load_data, load_named


def reading(tiny: bool) -> None:
    sample, count = load_named("sample").train, 1000 if tiny else 1_000_000
    drawn = random.Random(0).choices(range(len(sample)), k=count)
    rows = [(f"{n:07}", sample.texts[i], sample.labels[i][0]) for n, i in enumerate(drawn)]
    header, results = ("id", "text", "label"), []
    with tempfile.TemporaryDirectory() as folder:
        table, packed, lines = (Path(folder, f"rows.{s}") for s in ("csv", "csv.gz", "jsonl"))
        with open(table, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        packed.write_bytes(gzip.compress(table.read_bytes(), 1))
        with open(lines, "w", encoding="utf-8") as file:
            file.writelines(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)
        for path in (table, packed, lines):
            seconds = min(_cpu_seconds(path, count) for _ in range(3))
            results.append([path.name, f"{path.stat().st_size / 1e6:.0f}", f"{seconds:.2f}"])
    print_table([f"{count:,} rows", "MB", "CPU seconds, best of 3"], results)


def _cpu_seconds(path: Path, count: int) -> float:
    started = time.process_time()
    assert len(load_data([str(path)]).train) == count
    return time.process_time() - started
