"""A rough table of a chart, made exact: it says where to look, and every number still comes from the ink."""
