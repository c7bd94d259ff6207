"""The bodies of requests and responses, as OpenAPI describes them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from laminer.privacy.stand_ins import Style
from laminer.tagging.options import RULE_OPTIONS

# A phrase's memory grows with the square of its length.
_Short = Annotated[str, StringConstraints(min_length=1, max_length=300)]


class _PlainOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    labels: list[str] | None = Field(None, description="Keep only the entities with these labels.")
    min_score: float = Field(0, ge=0, le=1, description="Give all spans of this probability.")
    all_mentions: bool = Field(False, description="Mark every occurrence of a found name.")


_RULES: dict[str, Any] = {
    name: (dict[_Short, _Short] | None, Field(None, description=f"{option['help']}."))
    for name, option in RULE_OPTIONS.items()
    # Even with a time limit, a client's regular expressions could take all the time and memory.
    if name != "patterns"
}
Options = create_model("Options", __base__=_PlainOptions, **_RULES)


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    texts: list[str] = Field(examples=[["Mara Voss flew to Oslo."]])


class Hiding(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    replace: Style = Field("numbered", description="What stands in for a value.")
    keep: list[str] = Field([], description="Labels to leave visible.")
    allow: list[_Short] = Field([], max_length=1000, description="Phrases to leave visible.")


def request_schema(
    options: type[BaseModel] | None, key: Literal["optional", "required"] | None = None
) -> dict[str, Any]:
    """Without references, which would point nowhere in the OpenAPI description."""
    schema, description = Texts.model_json_schema(), "Each replaces the server's own."
    if options:
        schema["properties"]["options"] = options.model_json_schema() | {"description": description}
    if key:
        kind = "object" if key == "required" else ["object", "null"]
        schema["properties"]["key"] = {"type": kind, "description": "As /anonymize returned it."}
        schema["required"] += ["key"] * (key == "required")
    return schema


class Entity(BaseModel):
    start: int = Field(ge=0, description="Counts code points, not UTF-16 units or bytes.")
    end: int = Field(gt=0, description="The first code point after the entity.")
    label: str
    text: str
    score: float = Field(ge=0, le=1, description="The probability of this span and label.")


class Document(BaseModel):
    id: None
    text: str
    entities: list[Entity]
    laminer: dict[str, list[str]] | None = Field(None, description="The `labels` asked for.")


class Documents(BaseModel):
    documents: list[Document] = Field(description="One for each text, in order.")


class Restored(BaseModel):
    texts: list[str] = Field(description="One for each text, in order.")


class Anonymized(Restored):
    key: dict[str, Any] = Field(description="It holds the hidden values, so keep it secret.")


class Health(BaseModel):
    status: Literal["ok"]


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy.")
