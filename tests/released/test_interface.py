"""Every argument, flag and settings key of release 0.2.0 is still accepted."""

import inspect
import json
from functools import partial
from operator import attrgetter
from pathlib import Path

import pytest
from pinned import MODELS, STORED
from typer.main import get_command

import laminer
from laminer.cli.main import make_app
from laminer.integrations.ray import BatchTagger

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text())


@pytest.mark.parametrize("name", RELEASED["arguments"])
def test_arguments(name):
    function = BatchTagger if name == "BatchTagger" else attrgetter(name)(laminer)
    positional, named = RELEASED["arguments"][name]
    signature = inspect.signature(function)
    assert list(signature.parameters)[: len(positional)] == positional
    signature.bind(*positional, **dict.fromkeys(named))
    signature.bind(**dict.fromkeys(positional + named))


@pytest.mark.parametrize("name", RELEASED["flags"])
def test_flags(name):
    flags = {
        flag for option in get_command(make_app()).commands[name].params for flag in option.opts
    }
    assert flags >= set(RELEASED["flags"][name])


@pytest.mark.parametrize("name", RELEASED["settings"])
def test_settings_keys(name, tmp_path):
    """Settings are checked before the data is read, so a missing file shows that they passed."""
    missing, output = tmp_path / "missing.jsonl", tmp_path / "model"
    call = {
        "distill": partial(laminer.distill, MODELS["fast"], missing, output=output),
        "audit": partial(laminer.audit, missing),
        "pretrain": partial(laminer.pretrain, missing, output=output),
    }.get(name, partial(laminer.train, missing, preset=name))
    settings = RELEASED["settings"][name]
    if name == "contextual-strings":  # it has no default encoder
        settings = settings | {"encoder": str(STORED / "flair")}
    with pytest.raises(laminer.LaminerError, match=r"missing\.jsonl"):
        call(settings=settings)
    with pytest.raises(laminer.LaminerError, match="nonsense"):
        call(settings=settings | {"nonsense": 1})
