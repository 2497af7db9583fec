"""File operations that mean the same on every system. An open folder is a descriptor, as an open file is.

With `dir_fd`, a name is one step below that folder. Names and arguments are those of `os`.
"""

import sys

if sys.platform == "win32":
    from workbench.system.fs import windows as _system
else:
    from workbench.system.fs import posix as _system

account_home = _system.account_home
exists = _system.exists
fchmod = _system.fchmod
flush = _system.flush
flush_all = _system.flush_all
fstat = _system.fstat
give_to = _system.give_to
is_link = _system.is_link
is_root = _system.is_root
kept_mode = _system.kept_mode
listdir = _system.listdir
lstat = _system.lstat
mkdir = _system.mkdir
name_once = _system.name_once
open_file = _system.open_file
open_folder = _system.open_folder
open_to_read = _system.open_to_read
readlink = _system.readlink
replace = _system.replace
rmdir = _system.rmdir
symlink = _system.symlink
unlink = _system.unlink
utime = _system.utime
