"""Copies of a bundle with some of its files changed."""

import hashlib
import json
import zipfile


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(source, target, edits, rehash=True):
    """A copy with (file, old, new) replaced, and by default with a manifest that hides it."""
    files = members(source)
    for name, old, new in edits:
        assert old.encode() in files.get(name, b"")
        files[name] = files.get(name, b"").replace(old.encode(), new.encode(), 1)
    if rehash:
        digests = {name: hashlib.sha256(each).hexdigest() for name, each in files.items() if name != "manifest.json"}
        files["manifest.json"] = json.dumps(json.loads(files["manifest.json"]) | {"files": digests})
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return target
