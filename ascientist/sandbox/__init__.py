"""Where notebooks execute. Everything that comes out of a sandbox is untrusted."""
