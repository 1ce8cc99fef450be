"""The system calls that bubblewrap and Podman leave open and an experiment has no use for."""

import errno
import struct

# On x86_64 and on aarch64.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_CLONE = (56, 220)
_SOCKET = (41, 198)
_ABSENT = {
    # New namespaces give root's powers over more of the kernel. clone3's flags cannot be read; glibc then uses clone.
    "unshare": (272, 97),
    "setns": (308, 268),
    "clone3": (435, 435),
    # The session's keyring is inherited, and may hold a Kerberos ticket.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Memory that belongs to no process, and so escapes the keeper's count.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    # Common ways into the kernel, which Docker closes too.
    "bpf": (321, 280),
    "io_uring_setup": (425, 425),
    "perf_event_open": (298, 241),
    "userfaultfd": (323, 282),
}
_CLONE_NEWUSER = 0x10000000
_AF_VSOCK = 40
_X32 = 0x40000000
# BPF's operations.
_LOAD = 0x20
_EQUAL = 0x15
_AT_LEAST = 0x35
_HAS = 0x45
_RETURN = 0x06
# Offsets in the kernel's seccomp_data.
_NUMBER = 0
_ARCHITECTURE = 4
_FIRST_ARGUMENT = 16

_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_REFUSE = (_RETURN, 0, 0, 0x00050000 | errno.ENOSYS)


def program(machine: str) -> bytes | None:
    """The filter as classic BPF, or None for a processor whose numbers are not known here.

    An instruction is (operation, instructions to skip if true, to skip if false, operand).
    """
    if machine not in _MACHINES:
        return None
    column, architecture = _MACHINES[machine]
    code = [(_LOAD, 0, 0, _ARCHITECTURE), (_EQUAL, 1, 0, architecture), _REFUSE]
    code += [(_LOAD, 0, 0, _NUMBER), (_AT_LEAST, 0, 1, _X32), _REFUSE]
    for numbers in _ABSENT.values():
        code += [(_EQUAL, 0, 1, numbers[column]), _REFUSE]
    # A virtual machine's sockets to its host belong to no network namespace.
    for numbers, test, value in ((_CLONE, _HAS, _CLONE_NEWUSER), (_SOCKET, _EQUAL, _AF_VSOCK)):
        code += [(_EQUAL, 0, 4, numbers[column]), (_LOAD, 0, 0, _FIRST_ARGUMENT), (test, 0, 1, value), _REFUSE, _ALLOW]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*code, _ALLOW])
