import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

EXPORT = "formats/label-studio/project-1-at-2025-01-24-22-16-54047e52.json"


def test_its_commands_run_as_written(data, tmp_path):
    tutorial = (Path(__file__).parent.parent / "docs/tutorial.md").read_text("utf-8")
    shutil.copy(data / EXPORT, tmp_path / "export.json")
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", tutorial))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        ["sh", "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "ADDRESS" in (tmp_path / "report.html").read_text("utf-8")
    assert "train.jsonl, line" in result.stdout
    assert "B minus A" in result.stdout
    found = [
        (e["text"], e["label"]) for e in json.loads(result.stdout.splitlines()[-1])["entities"]
    ]
    assert found == [("blankets", "RESOURCE"), ("903 Cambie St", "ADDRESS")]
