"""A vector file's paths as the ink of a chart. The network says what each is, and the file just where."""
