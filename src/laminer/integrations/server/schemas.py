"""The bodies of requests and responses, as OpenAPI describes them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    texts: list[str] = Field(examples=[["Mara Voss flew to Oslo."]])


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


class Documents(BaseModel):
    documents: list[Document] = Field(description="One for each text, in order.")


class Health(BaseModel):
    status: Literal["ok"]


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy.")
