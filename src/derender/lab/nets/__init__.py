"""One way to make a network: `python -m derender.lab.nets NAME FOLDER --steps N`."""
