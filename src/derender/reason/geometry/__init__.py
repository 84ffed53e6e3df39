"""Solving plane geometry problems by theorems and algebra, with no model.

1. The givens become equations between segments, angles, arcs, radii and areas. All radii, and the chords of a circle
   with up to eight points, are drawn in.
2. The theorems in `theorems` are applied, the plainest first, until nothing is new.
3. Linear equations are kept solved, each value with the equations that it rests on. Polynomial ones are reduced to
   linear ones by eliminating products, and a root is taken only if no other makes every measure positive.
4. The work goes on after the answer is found, so that a fact which clashes with it is met. Labels that agree within 2%
   are taken to be rounded.
5. If the theorems stall, the givens are solved in coordinates by Levenberg-Marquardt, from 12 starts. A value counts
   only if no motion that keeps the givens changes it, and at least three starts, and all that reach a figure in the
   drawn order, agree on it.
6. Auxiliary constructions are then tried, one at a time, for a proof of that value: diagonals, altitudes, extensions,
   parallels and midpoints. If none gives one, the value is the answer and `method` is `coordinates`. That is numerical
   evidence, and no proof.
7. The proof is traced back from the answer to the steps that it needs.

The search is in double precision. For `exact`, each equation of the proof is then checked in exact arithmetic with
fractions, square roots and π. One reading of a problem takes at most 6,000 equations and 150 passes over the theorems.
A problem takes at most 48 rereadings, fewer in a large figure, 16 namings and 16 constructions, and a diagram at most
60 points.

The drawing settles these matters of order, and no others:

- which of two triangles is meant where two sides and a facing angle leave both;
- whether a line or a circle that meets a circle once touches it, and whether a line from a regular polygon's centre is
  its apothem;
- which sides are a trapezoid's bases, which diagonal is a kite's axis, and which corner of a right triangle is square;
- which corners match in figures that are said to be similar but not named, and which point is the image of which in a
  motion;
- which angles a set square has, and which two sides of an isosceles triangle are its legs;
- which part has which number in "the diagonals are 6 and 8", and whether an arc's ends are in line with its centre.

A label's rivals are its runners-up. They are ranked by how far the measures that follow are from the drawing. An answer
is withheld if a rival that is about as good gives another, and any rereading is reported.

- If the facts clash, these are tried in turn: one label moved; no trigonometry; one label set aside; two moved;
  two set aside. A label is not set aside if setting aside another would end the clash and leave the goal open.
- An answer without trigonometry is withheld if the labels are far from the drawing, unless it also follows without the
  angles that are drawn over 20° from their numbers, and all else suits the drawing.
- A mark that was read as equal, square or parallel is set aside if it is drawn 30% or 25° otherwise.
- If a label is doubtful or the reading `partial`, the runners-up of doubtful labels and of the proof's are tried.
- If a label's text failed verification, an answer that rests on it is withheld.
- If the goal is open, the runners-up of doubtful labels are tried, and any that suits the drawing plainly better.

Two labels on one angle are a clash, and so is an angle that is drawn over 65° from its label, or at four times its
size. Facts from a `.logic` file are changed only if they clash. A batch's `diagram` is taken to be another program's
reading, so an angle's number there is also moved to a neighbour that it suits plainly better.
"""
