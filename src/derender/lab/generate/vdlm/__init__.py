"""The pictures of VDLM (Wang et al., 2024), and its way from a picture to single paths."""
