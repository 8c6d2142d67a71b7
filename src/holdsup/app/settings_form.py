"""Between a form and the settings file that it stands for, in both directions and without loss."""

from contextlib import suppress
from typing import Any

from holdsup.app.declaration import Keys, SettingsFile, Tool
from holdsup.app.fields import Values
from holdsup.app.form import FURTHER_KEYS, Form
from holdsup.app.voice import PageVoice
from holdsup.errors import InputError
from holdsup.files import Upload
from holdsup.mentions import speaking
from holdsup.tables.settings import read_settings, to_toml

_FIRST_LINE = to_toml({})


def file_of(form: Form, settings: SettingsFile) -> Upload:
    """Keys reach the library only in a file, whose model knows no paths, workers or schedulers."""
    keys = _keys_of(form, settings)
    for key, value in _further_keys(form.values.get(FURTHER_KEYS, "")).items():
        are_tables = isinstance(value, dict) and isinstance(keys.get(key), dict)
        if key in keys and not (are_tables and value.keys().isdisjoint(keys[key])):
            raise InputError(f"{key} is set both here and under “Further keys”. Remove one of the two.", key)
        keys[key] = keys[key] | value if are_tables else value
    return Upload(settings.name, to_toml(keys).encode())


def values_of(tool: Tool, settings: SettingsFile, file: Upload) -> Values:
    """The form for a file. A key goes into its fields only if they give it back exactly; the others stay TOML."""
    with speaking(PageVoice(tool.fields)):
        settings.check(file)
    fields = {each.key: each for each in tool.fields if each.role == "key" and each.only in ("", tool.name)}
    switches = {each.name: each.start for each in tool.fields if each.role == "switch"}
    values = switches | {each.name: each.blank for each in fields.values()}
    preselected = {key: each.default for key, each in fields.items() if each.blank}
    shown: Keys = {}
    further: Keys = {}
    for key, value in read_settings(file)[1].items():
        flat = _flattened({key: value}, set(fields))
        wanted = _nested({name: each for name, each in flat.items() if preselected.get(name) != _lone(each)})
        with suppress(InputError, LookupError, TypeError, AttributeError):  # a shape that no field can show
            entries = [(fields[name], each) for name, each in _flattened(settings.unpack(wanted), set(fields)).items()]
            tried = values | {each.name: each.kind.write(entry) for each, entry in entries}
            tried |= dict(each.when for each, _ in entries if each.when)
            fit = all(each.kind.widget == "lines" or tried[each.name].isprintable() for each, _ in entries)
            offered = all(tried[each.name] in each.kind.options for each, _ in entries if each.kind.options)
            if fit and offered and _keys_of(Form(tool, tried), settings) == shown | wanted:
                values, shown = tried, shown | wanted
                continue
        further[key] = value
    return values | {FURTHER_KEYS: to_toml(further).removeprefix(_FIRST_LINE).strip()}


def _keys_of(form: Form, settings: SettingsFile) -> Keys:
    return _nested(settings.pack(form.given("key")))


def _further_keys(text: str) -> Keys:
    # A whole file may have been pasted in.
    whole = text if _FIRST_LINE.strip() in text.splitlines() else _FIRST_LINE + text
    try:
        return read_settings(Upload("The text", whole.encode()))[1]
    except InputError as error:
        raise InputError(str(error), FURTHER_KEYS) from None


def _lone(value: Any) -> Any:
    """A list of one number or word means the same as that alone."""
    is_lone = isinstance(value, list) and len(value) == 1 and not isinstance(value[0], list | dict)
    return value[0] if is_lone else value


def _nested(flat: Keys) -> Keys:
    keys: Keys = {}
    for name, value in flat.items():
        table, _, key = name.rpartition(".")
        (keys.setdefault(table, {}) if table else keys)[key] = _lone(value)
    return keys


def _flattened(keys: Keys, whole: set[str]) -> Keys:
    """Tables as dotted keys, but for those that one field holds `whole`."""
    flat: Keys = {}
    for name, value in keys.items():
        is_table = isinstance(value, dict) and name not in whole
        flat |= {f"{name}.{key}": inner for key, inner in value.items()} if is_table else {name: value}
    return flat
