"""For each type of diagram, a seeded grammar, and the questions that can be answered from any code of it."""
