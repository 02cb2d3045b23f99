"""The `ask_questions` tool. A person's answers are its result, so it never runs."""

from collections import Counter
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from deskline.contracts.interactions import Question
from deskline.contracts.tools import Effect
from deskline.runs.tools.protocol import NotRunError, Prepared, ToolCaller, ToolResult, ToolSpec

_Short = Annotated[str, Meta(min_length=1, max_length=200)]


class _Asked(msgspec.Struct, rename="camel"):
    key: _Short
    prompt: Annotated[str, Meta(min_length=1, max_length=2_000)]
    options: Annotated[list[_Short], Meta(max_length=50)] | None = None
    multiple: bool | None = None
    allow_other: bool | None = None


class _Arguments(msgspec.Struct):
    questions: Annotated[list[_Asked], Meta(min_length=1, max_length=20)]


# Written out, because the providers accept only a plain subset of JSON Schema.
_QUESTION = {
    "key": {"type": "string", "description": "A short name for the answer."},
    "prompt": {"type": "string"},
    "options": {"type": "array", "items": {"type": "string"}},
    "multiple": {"type": "boolean", "description": "Several options may be chosen."},
    "allowOther": {"type": "boolean", "description": "An answer outside the options is allowed."},
}


class AskQuestions:
    spec = ToolSpec(
        name="ask_questions",
        description="Ask the person for what you need to know to go on, and wait for the answers.",
        parameters={
            "type": "object",
            "properties": {
                "questions": {
                    "type": "array",
                    "items": {
                        "type": "object",
                        "properties": _QUESTION,
                        "required": ["key", "prompt"],
                    },
                }
            },
            "required": ["questions"],
        },
        effect=Effect.READ,
        source="builtin",
    )

    async def prepare(self, arguments: dict[str, Any], caller: ToolCaller) -> Prepared:
        try:
            asked = msgspec.convert(arguments, _Arguments).questions
        except msgspec.ValidationError as error:
            raise NotRunError(f"The arguments are not valid: {error}.") from None
        key, count = Counter(each.key for each in asked).most_common(1)[0]
        if count > 1:
            raise NotRunError(f"Two questions have the key {key!r}.")
        for each in asked:
            each.options = list(dict.fromkeys(each.options or ()))
            each.multiple = bool(each.multiple)
            each.allow_other = bool(each.allow_other) or not each.options
        return Prepared({"questions": msgspec.to_builtins(asked)})

    async def run(self, prepared: dict[str, Any], caller: ToolCaller) -> ToolResult:
        raise NotRunError("Only a person can answer these questions.")


def questions_in(prepared: Prepared) -> list[Question]:
    return [
        Question(q["key"], q["prompt"], q["options"], q["multiple"], q["allowOther"])
        for q in prepared.input["questions"]
    ]
