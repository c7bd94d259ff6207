import json
from pathlib import Path

import pytest

from laminer import LaminerError
from laminer.settings import PRESETS, parse_assignments, resolve_settings
from laminer.settings.presets import FastSettings, PaperSettings, StudentSettings


def test_overrides_beat_the_file_which_beats_the_defaults(file):
    config = file(
        '\ufeffpreset = "fast"\r\nepochs = 3\r\nseed = 5\r\nweight_decay = 0\r\n', "c.toml"
    )
    preset, settings = resolve_settings(None, config, {"seed": 9})
    assert preset == "fast"
    assert settings == FastSettings(epochs=3, seed=9, weight_decay=0.0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("epoch = 3", r"c\.toml: fast has no setting 'epoch'\. Did you mean 'epochs'"),
        ("[training]\nepochs = 3", "no setting 'training'"),
        ("epochs = 0", "epochs = 0: input should be greater"),
        ("epochs = true", "valid integer"),
        ("learning_rate = nan", "learning_rate"),
        ("epochs: 3", "not TOML.*line 1"),
        ('preset = "slow"', "no preset 'slow'"),
    ],
)
def test_a_wrong_file_is_refused(file, content, message):
    with pytest.raises(LaminerError, match=message):
        resolve_settings(None, file(content, "c.toml"), {})


def test_assignments():
    parsed = parse_assignments(["epochs=3", "learning_rate = 1e-3", "vectors=a/b=c.txt"])
    assert parsed == {"epochs": 3, "learning_rate": 0.001, "vectors": "a/b=c.txt"}
    with pytest.raises(LaminerError, match="KEY=VALUE"):
        parse_assignments(["epochs"])


def test_lists_need_no_brackets():
    parsed = parse_assignments(["components=CG,my.module:Part", "encoder_layers=3"])
    assert parsed == {"components": ["CG", "my.module:Part"], "encoder_layers": [3]}


@pytest.mark.parametrize(
    ("preset", "page"),
    [("fast", "settings"), ("amff", "amff"), ("multi-context", "multi-context")],
)
def test_the_manual_gives_every_setting_with_its_default(preset, page):
    manual = (Path(__file__).parent.parent / f"docs/{page}.md").read_text("utf-8")
    for name, field in PRESETS[preset].model_fields.items():
        shared = PaperSettings.model_fields.get(name)
        if preset == "fast" or shared is None or shared.default != field.default:
            default = "" if field.default is None else f"{json.dumps(field.default)} |"
            assert f"| `{name}` | {default}" in manual


def test_the_manual_gives_the_students_own_defaults():
    manual = (Path(__file__).parent.parent / "docs/training/distillation.md").read_text("utf-8")
    for name, field in StudentSettings.model_fields.items():
        if getattr(FastSettings(), name, "absent") != field.default:
            assert f"| `{name}` | {field.default} |" in manual
