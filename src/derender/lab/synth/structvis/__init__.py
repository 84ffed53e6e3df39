"""The recipe `structvis`: diagrams drawn from their formal languages, after Steinigen, Flek and Houben.

Each type has a language, a renderer, a size limit, and parts that count when two codes are compared.

- `circuit`: SPICE, drawn by netlistsvg; 10 of each kind. Compared: names, values and wiring; not nets' names or diodes'
  models.
- `digital`: Verilog, drawn by Yosys, then netlistsvg or Graphviz; 15 of each kind. Compared: ports, and the cells that
  Yosys finds without optimising.
- `logic`: Boolean expression, drawn by schemdraw; 12 of each kind. Compared: the gates, so not De Morgan's equivalents.
- `quantum`: OpenQASM 2, drawn by Qiskit; 12 of each kind. Compared: each qubit's gates in order, with angles to two
  decimals.
- `tree`: Newick, drawn by Biopython; 2–25 leaves. Compared: clades, names and lengths, in any order.
- `logo`: FASTA, drawn by Logomaker; 40 positions. Compared: each letter's share of each position.
- `rna`: dot-bracket, drawn by ViennaRNA; 5–100 bases. Compared: bases and pairs.
- `molecule`: SMILES, drawn by RDKit; 2 characters or more. Compared: RDKit's canonical SMILES.
- `reaction`: reaction SMARTS, drawn by RDKit; 14 characters or more. Compared: the same for each side, without atom
  maps.
- `network`: ONNX text, drawn by Graphviz; 3–16 operators. Compared: operators, attributes, inputs, outputs and weights;
  not the order of operands.
- `knowledge`: RDF/XML, drawn by RDFLib, then Graphviz; 2–40 nodes. Compared: triples, by the last part of each name.
- `chess`: FEN, drawn by python-chess; 1–32 pieces. Compared: the placement.
- `score`: ABC, drawn by abcjs; 3–80 notes. Compared: title, meter, key, pitches, lengths and bar lines; not slurs or
  lyrics.
- `class`: PlantUML, drawn by PlantUML; 1–15 classes. Compared: classes, members, relations and multiplicities.
- `sequence`: PlantUML, drawn by PlantUML; 1–20 messages. Compared: participants, and messages and frames in order.
- `schema`: DBML, drawn by dbml-renderer; 13 tables, 1 reference or more. Compared: columns, types, keys and references.
- `bpmn`: BPMN XML, drawn by bpmn-js; 1–30 flows. Compared: types, names, lanes and flows; not ids or positions.
- `gantt`: Mermaid, drawn by Mermaid; 1–35 bars. Compared: sections, and each task's start and end.
- `mindmap`: Mermaid, drawn by Mermaid; 2–110 nodes. Compared: the tree of labels.
- `chart`: Plotly JSON, drawn by plotly.js; 20 values in a series. Compared: titles, series and values.
- `table`: Plotly JSON, drawn by plotly.js; 4–20 rows. Compared: headers and cells in order.

The questions:

- `qa_problem` asks something to work out: a gate's output, a formula, a path's length. Marked: exactly; a model's
  answer of over four words is open.
- `qa_detail` asks something to look up: a value, a piece, a sender. Marked: likewise.
- `description`, `captioning` asks for free text. Marked: open.
- `code` asks for the code. Marked: by its canonical form.
- `structural` asks how many there are of a part. Marked: exactly.
- `association` asks which of four captions, or of four personas, fits, or None. Marked: exactly.
- `consistency` asks whether a caption or a count is true: Yes or No. Marked: exactly.

The filters drop these:

- `reply`: a model's reply with no code.
- `renders`: code that is refused, or cannot be parsed or drawn.
- `size`: a diagram past its type's limit; a reaction of patterns, which have no formula; BPMN with pools, lanes or
  sub-processes, which the layout leaves out.
- `aspect`: a picture past 3 to 1; 3.5 for `logic` and `quantum`, 4 for `network` and `gantt`, 7 for `score` and `logo`.
- `blank`: a picture that is 99.2% white (grey 205 or more) or black (50 or less).
- `judge`: a model's sample that the judge marks under `judge_least` of 5 for correctness or consistency.
- `equal_code`: more than `copies` samples with one canonical form. The copies share a split.
- `perceptual_hash`: more than `copies` samples with one pHash.

A picture that fails `aspect` or `blank` is drawn in up to two other styles first.
"""
