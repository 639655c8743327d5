"""Between the form on "How it was read" and the options of reading. A column's fields go by its place."""

from collections.abc import Mapping

from orienteer.json_types import Json

FILE_OPTIONS = ("header_row", "sheet", "encoding", "decimal")
_RENAMING = ("header_row", "sheet", "encoding")
"""Changing one of these may give other columns."""


def file_options(form: Mapping[str, str]) -> Json:
    return {name: text for name in FILE_OPTIONS if (text := form.get(name, "").strip())}


def shown_reading(dataset: Json) -> dict[str, str]:
    """The form's fields, for the options that the dataset was read with."""
    options = dataset.get("reading") or {}
    kinds, missing = options.get("kinds") or {}, options.get("missing")
    shown = {name: str(options[name]) for name in FILE_OPTIONS if name in options}
    for at, column in enumerate(dataset["columns"]):
        codes = missing.get(column["name"]) if isinstance(missing, Mapping) else missing
        shown[f"kind{at}"] = kinds.get(column["name"], "")
        shown[f"missing{at}"] = "; ".join(
            f"{code:g}" if isinstance(code, float) else code for code in codes or ()
        )
        shown[f"keep{at}"] = "on" * (codes == [])
    return shown


def is_changed(dataset: Json, form: Mapping[str, str]) -> bool:
    shown = dict.fromkeys(FILE_OPTIONS, "") | shown_reading(dataset)
    return any(form.get(field, "").strip() != text for field, text in shown.items())


def reading_options(dataset: Json, form: Mapping[str, str]) -> Json:
    options, before = file_options(form), shown_reading(dataset)
    if any(options.get(name) != before.get(name) for name in _RENAMING):
        return options
    kinds, missing = {}, {}
    for at, column in enumerate(dataset["columns"]):
        if kind := form.get(f"kind{at}"):
            kinds[column["name"]] = kind
        # A comma may be a decimal mark, so it cannot part the values.
        codes = [code.strip() for code in form.get(f"missing{at}", "").split(";") if code.strip()]
        if codes or form.get(f"keep{at}"):
            missing[column["name"]] = codes
    names = (dataset.get("reading") or {}).get("names")
    return options | {"kinds": kinds or None, "missing": missing or None, "names": names}
