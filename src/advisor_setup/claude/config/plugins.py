"""The plugins that a launch loads. A plugin can name the main agent, whose model becomes the main model."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from advisor_setup.claude.config import jsontext
from advisor_setup.claude.config.agents import read_plugin_agents
from advisor_setup.claude.config.layers import read_bytes, text_of
from advisor_setup.rules.config import variables as var
from advisor_setup.rules.config.snapshot import Plugin, Snapshot
from advisor_setup.rules.config.sources import Layer, Setting, Source

_MANIFEST = ".claude-plugin/plugin.json"
_MARKETPLACE = ".claude-plugin/marketplace.json"
# What a JSON file of an unexpected shape, or an impossible path inside it, raises.
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)


def read_plugins(snapshot: Snapshot) -> list[Plugin]:
    """In the order of loading, in which the last one wins. Files are only read, never run."""
    launch = snapshot.launch
    if not snapshot.loads_customizations:
        return []
    enabled = _enabled(snapshot)
    folders = []
    unreadable = ["--plugin-url"] if launch.uses("--plugin-url") else []
    for path in _named_for_this_launch(snapshot):
        if os.path.isfile(path):  # An archive.
            unreadable.append(path.name)
        elif os.path.exists(path / _MANIFEST):
            folders.append(path)
        else:
            folders += _plugins_in(path) or [path]
    folders += _among_skills(snapshot, enabled)
    folders += _installed(snapshot, enabled)

    # Of two plugins with one name, only the first is loaded.
    by_name: dict[str, Path] = {}
    for folder in folders:
        if name := _name_of(folder):
            by_name.setdefault(name, folder)
    plugins = [
        Plugin(name, _agent_setting(folder), cache(partial(read_plugin_agents, name, folder)))
        for name, folder in by_name.items()
    ]
    return plugins + [Plugin(name, is_read=False) for name in unreadable]


def _enabled(snapshot: Snapshot) -> dict[str, object]:
    """`enabledPlugins`, merged over every settings file. Its keys are `PLUGIN@MARKETPLACE`."""
    enabled: dict[str, object] = {}
    for setting in snapshot.settings("enabledPlugins"):
        if isinstance(setting.value, Mapping):
            enabled.update(setting.value)
    return enabled


def _installed(snapshot: Snapshot, enabled: Mapping[str, object]) -> Iterator[Path]:
    keys = [key for key, value in enabled.items() if value]
    if not keys:
        return
    moved = snapshot.variable(var.PLUGIN_ROOT)
    root = snapshot.cwd / moved.value if moved else snapshot.config_dir / "plugins"
    marketplaces = _read_table(root / "known_marketplaces.json")
    installs = _read_table(root / "installed_plugins.json")
    for key in keys:
        if folder := _in_local_marketplace(marketplaces, key) or _installed_copy(snapshot, installs, key):
            yield folder


def _in_local_marketplace(marketplaces: Mapping[str, Any], key: str) -> Path | None:
    """A plugin from a marketplace on this disk is loaded from there, and not from its installed copy."""
    name, _, marketplace = key.rpartition("@")
    with suppress(*_MALFORMED):
        if marketplaces[marketplace]["source"]["source"] == "directory":
            folder = Path(marketplaces[marketplace]["installLocation"])
            for entry in _read_table(folder / _MARKETPLACE)["plugins"]:
                if entry["name"] == name and isinstance(entry["source"], str):
                    return folder / entry["source"]
    return None


def _installed_copy(snapshot: Snapshot, installs: Mapping[str, Any], key: str) -> Path | None:
    """The copy that was installed for this project, or else the first one."""
    with suppress(*_MALFORMED):
        copies = installs["plugins"][key]
        here = (str(snapshot.cwd), str(snapshot.project_root))
        own_copies = [copy for copy in copies if copy.get("projectPath") in here]
        return Path((own_copies or copies)[0]["installPath"])
    return None


def _among_skills(snapshot: Snapshot, enabled: Mapping[str, object]) -> Iterator[Path]:
    """A plugin in a `skills` folder loads without being installed, unless a setting turns it off."""
    parents = []
    if snapshot.launch.loads("user"):
        parents.append(snapshot.config_dir / "skills")
    if snapshot.launch.loads("project") and snapshot.trusted:
        parents.append(snapshot.cwd / ".claude/skills")
    for parent in parents:
        for folder in _plugins_in(parent):
            by_default = _read_table(folder / _MANIFEST).get("defaultEnabled", True)
            if enabled.get(f"{_name_of(folder)}@skills-dir", by_default) is not False:
                yield folder


def _named_for_this_launch(snapshot: Snapshot) -> list[Path]:
    variable = snapshot.variable(var.PLUGIN_FOLDERS)
    names = variable.value.split(os.pathsep) if variable else []
    names += snapshot.launch.values("--plugin-dir")
    home = snapshot.env.get("HOME") or snapshot.env.get("USERPROFILE") or "~"
    return [Path(home, name[2:]) if name.startswith("~/") else snapshot.cwd / name for name in names if name]


def _plugins_in(parent: Path) -> list[Path]:
    with suppress(OSError, ValueError):
        return sorted(folder for folder in parent.iterdir() if os.path.exists(folder / _MANIFEST))
    return []


def _name_of(folder: Path) -> str | None:
    """None if its manifest is damaged, which keeps the plugin from loading."""
    if not os.path.exists(folder / _MANIFEST):
        return folder.name
    name = _read_table(folder / _MANIFEST).get("name")
    return name if isinstance(name, str) else None


def _agent_setting(folder: Path) -> Setting | None:
    """Where a plugin names the main agent: in its settings file, or else in its manifest."""
    manifest = _read_table(folder / _MANIFEST)
    places = [
        (folder / "settings.json", _plugin_settings(folder / "settings.json"), ("agent",)),
        (folder / _MANIFEST, manifest.get("settings"), ("settings", "agent")),
    ]
    for path, settings, keys in places:
        if isinstance(settings, dict) and isinstance(agent := settings.get("agent"), str) and agent:
            source = Source("args", path, jsontext.line_of(text_of(path) or "", keys))
            return Setting(("agent",), agent, Layer.at(source))
    return None


def _plugin_settings(path: Path) -> object:
    """Unlike its other settings files, the client ignores this one if it starts with a byte order mark."""
    with suppress(OSError, ValueError):
        return jsontext.parse((read_bytes(path) or b"{}").decode(errors="replace"))
    return None


def _read_table(path: Path) -> dict[str, Any]:
    with suppress(ValueError):
        table = jsontext.parse(text_of(path) or "{}")
        if isinstance(table, dict):
            return table
    return {}
