"""Barring a file from this process, even if that is root's."""

import ctypes
import os
from contextlib import contextmanager


@contextmanager
def without_roots_privilege():
    """Linux lets root read anything through two capabilities, which a thread can set aside."""
    if os.geteuid():
        yield
        return
    libc, header, sets = ctypes.CDLL(None), (ctypes.c_uint * 2)(0x20080522), (ctypes.c_uint * 6)()
    assert libc.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
    assert libc.capset(header, sets) == 0
    try:
        yield
    finally:
        sets[0] = effective
        libc.capset(header, sets)


@contextmanager
def barred(path, mode=0):
    before = path.stat().st_mode
    path.chmod(mode)
    try:
        with without_roots_privilege():
            yield
    finally:
        path.chmod(before)
