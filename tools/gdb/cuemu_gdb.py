"""The script that gdb sources to get cuemu's commands. docs/debugging.md describes them."""

import os
import sys

import gdb

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

import cuemu_focus
import cuemu_info
import cuemu_launches
import cuemu_running
import cuemu_values
import cuemu_watching

gdb.execute(f"set environment CUEMU_OPTIONS {os.environ.get('CUEMU_OPTIONS', '')} --debugger")
gdb.execute("set print thread-events off")
cuemu_focus.install()
cuemu_info.install()
cuemu_launches.install()
cuemu_running.install()
cuemu_values.install()
cuemu_watching.install()
