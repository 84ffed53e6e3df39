"""What a group's mark stands for: its average, its error bar and its n, from the caption and from its dots."""
