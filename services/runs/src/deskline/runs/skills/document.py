"""A SKILL.md document: YAML front matter with a name and a description, then instructions."""

import re
import unicodedata
from typing import Any

from msgspec import Struct

from deskline.contracts.config import MAX_DOCUMENT_LENGTH
from deskline.contracts.errors import invalid_input
from deskline.contracts.text import clean

_LONGEST = {"name": 64, "description": 1024}
_LONGEST_FRONT_MATTER = 8_000
_OPENING = re.compile(r"[\s\ufeff]*---[^\S\n]*\n")
_CLOSING = re.compile(r"^---[^\S\n]*$", re.MULTILINE)


class SkillDefinition(Struct, frozen=True):
    id: str
    name: str
    description: str
    document: str
    body_start: int

    @property
    def body(self) -> str:
        return self.document[self.body_start :].strip()

    @property
    def summary(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description}


def parse(given: str) -> SkillDefinition:
    document = re.sub(r"\r\r?\n|\r", "\n", clean(given[: 4 * MAX_DOCUMENT_LENGTH]))
    document = document.lstrip("\ufeff").rstrip() + "\n"
    if len(document) > MAX_DOCUMENT_LENGTH + 1 or len(given) > 4 * MAX_DOCUMENT_LENGTH:
        raise invalid_input(f"A skill has at most {MAX_DOCUMENT_LENGTH:,} characters.")
    opening = _OPENING.match(document)
    closing = opening and _CLOSING.search(document, opening.end())
    if not (opening and closing):
        raise invalid_input(
            "A skill must begin with front matter: a line of `---`, "
            "lines with its `name:` and `description:`, and another line of `---`."
        )
    first_line = document.count("\n", 0, opening.end()) + 1
    fields = _front_matter(document[opening.end() : closing.start()], first_line)
    name, description = (_field(fields, key) for key in _LONGEST)
    start = document.index("---")
    skill = SkillDefinition(_id(name), name, description, document[start:], closing.end() - start)
    if not skill.body:
        raise invalid_input("The skill has no instructions after its front matter.")
    return skill


def _front_matter(text: str, first_line: int) -> dict[str, Any]:
    import yaml  # only an edit needs it

    if len(text) > _LONGEST_FRONT_MATTER:
        raise invalid_input(f"Front matter has at most {_LONGEST_FRONT_MATTER:,} characters.")
    try:
        # This loader makes only strings, lists and dicts, so `name: 2027` and `no` stay text.
        fields = yaml.load(re.sub(r"(?m)(?<![ \t])[ \t]++$", "", text), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise invalid_input(
            f"The front matter is not valid YAML at line {line}: {error.problem}. "
            "A value that holds `: ` or begins with punctuation needs quotes around it."
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise invalid_input(
            "The front matter is nested too deeply, or has a character that YAML forbids."
        ) from None
    return {key.lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def _field(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key, "")
    if not isinstance(value, str):
        raise invalid_input(f"The skill's `{key}` must be text. Put quotes around it.")
    value = " ".join(clean(value).split())
    if not value:
        raise invalid_input(f"The front matter needs a line `{key}: ...`.")
    if len(value) > _LONGEST[key]:
        raise invalid_input(f"The skill's `{key}` is longer than {_LONGEST[key]:,} characters.")
    return value


def _id(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    if words := re.findall(r"[a-z0-9]+(?:[_.][a-z0-9]+)*", plain):
        return "-".join(words)[: _LONGEST["name"]]
    raise invalid_input("The skill's `name` needs a Latin letter or a digit, to make its id from.")
