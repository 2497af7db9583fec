"""The calls of Windows on open files that Python's own library lacks."""

import ctypes
import msvcrt
import os
import sys
from ctypes import wintypes
from typing import NamedTuple

assert sys.platform == "win32"

READ, WRITE, LIST, LOOK, SET = 0x80000000, 0x40000000, 0x1, 0x80, 0x100  # kinds of access
CREATE_NEW, CREATE_ALWAYS, OPEN_EXISTING, OPEN_ALWAYS = 1, 2, 3, 4
_SHARE_DATA, _SHARE_DELETE = 0x3, 0x4
_FOLDERS_TOO, _LINK_ITSELF = 0x02000000, 0x00200000
_AT_ONCE, _EXCLUSIVE = 0x1, 0x2
_LOCKED = 33
_TICKS_TO_1970 = 116_444_736_000_000_000  # of 100 ns, from 1601

_dll = ctypes.WinDLL("kernel32", use_last_error=True)
_dll.CreateFileW.restype = wintypes.HANDLE


class _Basic(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("created", "read", "written", "changed")),
        ("attributes", wintypes.DWORD),
    )


class _Overlapped(ctypes.Structure):
    _fields_ = (("status", ctypes.c_void_p * 2), ("offset", ctypes.c_uint64), ("event", wintypes.HANDLE))


class Facts(NamedTuple):
    changed_ns: int  # what other systems call the ctime; 0 where the file system keeps none
    tag: int  # its kind of reparse point, or 0


def create(path: str, access: int, how: int = OPEN_EXISTING, *, follow: bool = False, pin: bool = False) -> int:
    """`pin`: nobody can move or delete it while it is open."""
    share, flags = _SHARE_DATA | (0 if pin else _SHARE_DELETE), _FOLDERS_TOO | (0 if follow else _LINK_ITSELF)
    handle = _dll.CreateFileW(path, wintypes.DWORD(access | LOOK), share, None, how, flags, None)
    _check(handle != wintypes.HANDLE(-1).value, path)
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def path_of(opened: int) -> str:
    """Its real path now, in the form that has no limit of length."""
    size = 512
    while True:
        buffer = ctypes.create_unicode_buffer(size)
        _check(needed := _dll.GetFinalPathNameByHandleW(_handle(opened), buffer, size, 0))
        if needed < size:
            return str(buffer.value)
        size = needed + 1


def facts(opened: int) -> Facts:
    basic, tagged = _Basic(), (wintypes.DWORD * 2)()
    _check(_dll.GetFileInformationByHandleEx(_handle(opened), 0, ctypes.byref(basic), ctypes.sizeof(basic)))
    if basic.attributes & 0x400:
        _check(_dll.GetFileInformationByHandleEx(_handle(opened), 9, tagged, ctypes.sizeof(tagged)))
    return Facts(basic.changed and (basic.changed - _TICKS_TO_1970) * 100, tagged[1])


def set_times(opened: int, ns: tuple[int, int]) -> None:
    read, written = (time // 100 + _TICKS_TO_1970 for time in ns)
    _set(opened, _Basic(read=read, written=written))


def set_attributes(opened: int, attributes: int) -> None:
    _set(opened, _Basic(attributes=attributes or 0x80))  # 0 would mean "as they are"


def lock(opened: int, *, shared: bool = False, wait: bool = True) -> bool:
    """False if it is taken and `wait` is off."""
    flags = (0 if shared else _EXCLUSIVE) | (0 if wait else _AT_ONCE)
    taken = bool(_dll.LockFileEx(_handle(opened), flags, 0, 1, 0, ctypes.byref(_far_byte())))
    _check(taken or ctypes.get_last_error() == _LOCKED)
    return taken


def unlock(opened: int) -> None:
    _dll.UnlockFileEx(_handle(opened), 0, 1, 0, ctypes.byref(_far_byte()))


def _far_byte() -> _Overlapped:
    """Locked bytes cannot be read by others, so the lock is on one that no file reaches."""
    return _Overlapped(offset=1 << 62)


def _set(opened: int, basic: _Basic) -> None:
    _check(_dll.SetFileInformationByHandle(_handle(opened), 0, ctypes.byref(basic), ctypes.sizeof(basic)))


def _handle(opened: int) -> wintypes.HANDLE:
    return wintypes.HANDLE(msvcrt.get_osfhandle(opened))


def _check(worked: int, path: str | None = None) -> None:
    if not worked:
        code = ctypes.get_last_error()
        raise OSError(None, ctypes.FormatError(code).strip().rstrip("."), path, code)
