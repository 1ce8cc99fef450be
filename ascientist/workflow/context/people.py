"""Who is at work."""

import getpass
import os

from ascientist.text import one_line, typed


def signature(author: str | None = None) -> str:
    """The name given, or else the user's own: on a JupyterHub, people often share one login name."""
    if named := author or os.environ.get("ASCIENTIST_AUTHOR") or os.environ.get("JUPYTERHUB_USER"):
        return one_line(typed(named, "author"))[:80]
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "researcher"
