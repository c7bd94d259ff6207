"""The choice among the layers of a project in WebAnno or INCEpTION."""

from typing import NamedTuple

from laminer.documents import Source
from laminer.errors import LaminerError
from laminer.formats import names
from laminer.formats.options import ReadOptions
from laminer.formats.problems import OTHER_LAYER

_BUILT_IN = ("de.tudarmstadt.ukp.", "org.dkpro.", "uima.")


class Feature(NamedTuple):
    layer: str
    name: str
    column: int

    def __str__(self) -> str:
        return f"{self.layer.rpartition('.')[2]}.{self.name}".rstrip(".")


def entity_feature(features: list[Feature], source: Source, options: ReadOptions) -> Feature | None:
    """The named entity layer or else the first custom one; its `value`, label or last feature."""
    if options.layer:
        wanted = options.layer
        layer = [f for f in features if wanted in (str(f), f.layer, str(f).partition(".")[0])]
        if not layer:
            known = ", ".join(map(str, features)) or "none"
            raise LaminerError(f"{source.path} has no layer {wanted!r}. It has {known}.")
    else:
        usable = [f for f in features if f.layer.endswith(".NamedEntity")]
        usable += [f for f in features if not f.layer.startswith(_BUILT_IN)]
        layer = [feature for feature in usable if feature.layer == usable[0].layer]
        for other in {f.layer: f for f in usable if f not in layer}.values():
            options.problems.add(OTHER_LAYER, source, f"the layer {other} is left out")
    name = names.find((feature.name for feature in layer), ("value", *names.LABEL_NAMES))
    return next((f for f in layer if f.name == name), layer[-1] if layer else None)
