"""TOML files into frozen settings, with errors that say what to change."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, ValidationInfo

from moda_loaders.errors import InputError, suggest
from moda_loaders.text import read_text


class Settings(BaseModel):
    """Settings that cannot change, and that refuse a name they do not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True, coerce_numbers_to_str=True)


def _beside_settings_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context["folder"] if info.context else Path()
    return folder / path.expanduser()


RelativePath = Annotated[Path, AfterValidator(_beside_settings_file)]


def relative_to(path: Path, folder: Path) -> str:
    """How a file in `folder` writes `path`, so that `RelativePath` reads it back."""
    return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()


def read_toml(path: Path) -> dict[str, Any]:
    """The tables of a TOML file."""
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = (
            "Give each setting and each [section] once."
            if str(error).startswith(("Cannot overwrite", "Cannot declare"))
            else "Put text in straight quotes, and write paths with forward slashes."
        )
        raise InputError(f"{path}: not valid TOML: {error}. {remedy}") from error


def validate[Model: BaseModel](
    model: type[Model], values: Mapping[str, Any], origin: Path | str, section: str = ""
) -> Model:
    """Check `values` against `model`. Paths are taken relative to `origin`, where that is a file."""
    try:
        return model.model_validate(
            _in_lower_case(model, values), context={"folder": origin.parent if isinstance(origin, Path) else Path()}
        )
    except ValidationError as error:
        # A misspelt name also leaves the right one missing, and is the more useful of the two to report.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        location = [str(part) for part in problem["loc"]]
        name = ".".join([section, *location]).strip(".")
        if problem["type"] == "extra_forbidden" and location[-1] in model.model_fields:
            cause = (
                f"'{location[-1]}' does not belong under [{'.'.join(location[:-1])}]; move it above every [section]."
            )
        elif problem["type"] == "extra_forbidden":
            cause = f"unknown setting '{name}'; {suggest(location[-1], _names_at(model, location[:-1]))}"
        elif problem["type"] == "missing":
            cause = f"the setting '{name}' is missing; add it."
        elif problem["type"] == "value_error":
            cause = f"{name}: {problem['ctx']['error']}".lstrip(": ")
        else:
            cause = f"'{name}' cannot be {problem['input']!r}. {problem['msg']}."
        raise InputError(f"{origin}: {cause}") from None


def _in_lower_case(model: type[BaseModel], values: Any) -> Any:
    """Settings' names in any letter case. Keys that are the user's own text stay as they are."""
    if not isinstance(values, Mapping):
        return values
    lowered: dict[str, Any] = {}
    for key, value in values.items():
        name = key.lower() if str(key).lower() in model.model_fields.keys() - values.keys() - lowered.keys() else key
        field = model.model_fields.get(name)
        if field and isinstance(value, Mapping) and (inner := next(_models_in(field.annotation), None)):
            is_keyed = get_origin(field.annotation) is dict
            value = (
                {own: _in_lower_case(inner, each) for own, each in value.items()}
                if is_keyed
                else _in_lower_case(inner, value)
            )
        lowered[name] = value
    return lowered


def _names_at(model: type[BaseModel], location: list[str]) -> list[str]:
    for part in location:
        if field := model.model_fields.get(part):
            model = next(_models_in(field.annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
