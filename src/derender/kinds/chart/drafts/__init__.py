"""A rough table of a chart, made exact: it says what to look for and where, and every number still comes from the ink."""
