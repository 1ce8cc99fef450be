"""The Docker back end, which also serves Podman."""
