"""Primal Visual Description, the format of VDLM (Wang et al., 2024). docs/scene.md lists its conventions."""

from derender.kinds.shapes.formats.pvd.read import read_pvd
from derender.kinds.shapes.formats.pvd.write import write_pvd

__all__ = ["read_pvd", "write_pvd"]
