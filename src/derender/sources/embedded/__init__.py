"""The data that a file holds of its own figure: an Office chart or table, or a diagram editor's source.

An editor stores shapes and lines. The graph is inferred from where they lie:

- A node is a shape with a label or an edge. A text that lies in a bare shape, or under an icon, is its label.
- A group is a shape that holds nodes. An edge may end on one.
- An end that is bound to nothing goes to a shape within 25 units. An arrow that reaches none is the problem
  `dangling_edge`.
- A free text beside one edge labels it. Other texts and numbered badges are `notes`.
- Rows of a class or an entity are `members`, and lifelines make a sequence. BPMN's shapes are read as a flowchart's.

Left out are hidden layers and cells, the contents of a folded container, what is deleted, clear or outside its frame,
and labels under a filled rectangle. The hints of `graph` apply as they do to a picture.
"""
