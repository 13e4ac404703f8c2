"""Configuration files with access rules."""
import os

import yaml


def secret_of(name):
    return f"secret-of-{name}-0123456789"


def replace_file(path, text):
    """Writes as a mounted Secret is updated: all at once."""
    fresh = path.with_name(path.name + ".new")
    fresh.write_text(text)
    os.replace(fresh, path)
    return path


def write_access(folder, tokens, proxy=None, **settings):
    """Writes config.yaml and a token file for each name in tokens, which maps it to its rule."""
    for name in tokens:
        replace_file(folder / f"{name}.token", secret_of(name) + "\n")
    access = {"tokens": [{"name": name, "token_file": f"{name}.token"} | rule
                         for name, rule in tokens.items()]}
    if proxy:
        access["proxy"] = proxy
    return replace_file(folder / "config.yaml",
                        yaml.safe_dump({"no_watch": True, "access": access} | settings))
