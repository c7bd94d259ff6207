"""The bodies of requests and responses, as OpenAPI describes them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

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
}
Options = create_model("Options", __base__=_PlainOptions, **_RULES)


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    texts: list[str] = Field(examples=[["Mara Voss flew to Oslo."]])


def request_schema() -> dict[str, Any]:
    """Without references, which would point nowhere in the OpenAPI description."""
    schema, description = Texts.model_json_schema(), "Each replaces the server's own."
    schema["properties"]["options"] = Options.model_json_schema() | {"description": description}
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


class Health(BaseModel):
    status: Literal["ok"]


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy.")
