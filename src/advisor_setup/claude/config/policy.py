"""Managed policy: the server's cache, device management and files."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from advisor_setup.claude.config.layers import layer_from_text, read_bytes, read_layer, unreadable
from advisor_setup.claude.machine import Machine
from advisor_setup.rules.catalog import Catalog
from advisor_setup.rules.config.snapshot import Fault, Layer

_FOLDERS = {"macos": "Library/Application Support/ClaudeCode", "windows": "Program Files/ClaudeCode"}
_PREFERENCES = "com.anthropic.claudecode.plist"
_REGISTRY_KEY = r"SOFTWARE\Policies\ClaudeCode"


def managed_folder(machine: Machine) -> Path:
    return machine.system_root / _FOLDERS.get(machine.platform, "etc/claude-code")


def read_policy(machine: Machine, server_cache: Path | None, catalog: Catalog) -> list[Layer]:
    """Managed layers, weakest first. The strongest source that says anything wins whole, but for `env`."""
    cached = server_cache and read_layer("managed", server_cache, catalog)
    sources = [
        [cached] if cached and not cached.fault else [],
        [*_preferences(machine, catalog), *_registry(machine, "HKEY_LOCAL_MACHINE", catalog)],
        list(_files(managed_folder(machine), catalog)),
        list(_registry(machine, "HKEY_CURRENT_USER", catalog)),
    ]
    layers: list[Layer] = []
    for source in sources:
        merges = any(layer.values.get("managedSourcesBehavior") == "merge" for layer in layers)
        if any(layer.values for layer in layers) and not merges:
            source = [layer._replace(values={"env": layer.env}) for layer in source]
        layers = source + layers
    return layers


def _files(folder: Path, catalog: Catalog) -> Iterator[Layer]:
    paths, drop_ins = [folder / "managed-settings.json"], folder / "managed-settings.d"
    try:
        paths += [drop_ins / name for name in sorted(os.listdir(drop_ins)) if name.endswith(".json")]
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        yield Layer("managed", drop_ins, {}, fault=unreadable(error))
    for path in paths:
        if not path.name.startswith(".") and (layer := read_layer("managed", path, catalog)):
            yield layer


def _preferences(machine: Machine, catalog: Catalog) -> Iterator[Layer]:
    if machine.platform != "macos":
        return
    import plistlib
    from xml.parsers.expat import ExpatError

    folder = machine.system_root / "Library/Managed Preferences"
    for path in folder / _PREFERENCES, folder / machine.home.name / _PREFERENCES:
        try:
            if (data := read_bytes(path)) is not None:
                text = json.dumps(plistlib.loads(data), default=str)
                yield layer_from_text("managed", path, text, catalog)._replace(locate=None)
        except OSError as error:
            yield Layer("managed", path, {}, fault=unreadable(error))
        except (ValueError, ExpatError):
            yield Layer("managed", path, {}, fault=Fault("unreadable", detail="plist"))


def _registry(machine: Machine, hive: str, catalog: Catalog) -> Iterator[Layer]:
    if machine.platform != "windows":
        return
    place = Path(f"{hive}\\{_REGISTRY_KEY}\\Settings")
    try:
        if (text := machine.registry(hive, _REGISTRY_KEY, "Settings")) is not None:
            yield layer_from_text("managed", place, text, catalog)._replace(locate=None)
    except OSError as error:
        yield Layer("managed", place, {}, fault=unreadable(error))
