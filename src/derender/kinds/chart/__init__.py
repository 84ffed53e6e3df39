"""Charts: the numbers behind bars, lines, areas, points, boxes and pies.

The steps of a reading, in order:

- `detect/maps`: runs the network at a size that suits the type, and averages that with a run 1.3 times as large. It
  runs again if the markers are too small or large for it.
- `detect/bands`, `detect/words`: reads each line that the network marks, with its role: a label, a title, a name, a
  value or a note. Turned labels that read badly are tried the other way up.
- `detect/layout`, `detect/legend`: takes the plot area, the labels along its sides, and each key with its name and
  look.
- `axes/`: fits a scale to the labels by consensus over each one's possible readings, and moves it on to the ticks.
  Minor ticks only refine it.
- `marks/`: fits edges, whiskers and markers to a fraction of a pixel, follows each curve's ink, assigns marks to series
  by the distance between their looks, and gives each series its role.
- `marks/stacks`: fits bars by their outlines, by pure colours and by the keys' colours, and keeps the fit that leaves
  least unexplained.
- `detect/closeup`, `marks/markers`: looks closely at the markers with a second network, which parts those that overlap.
  The two networks vote on each.
- `marks/repeats`, `marks/clumps`: takes congruent blobs of ink for one marker each, whatever their form. The lone ones
  are the template that parts clumps, where that redraws them better than the networks' answer.
- `detect/column`, `marks/whiskers`: looks along each bar, box and mean with a third, for its value and its whiskers'
  ends, also under dots. An estimate moves on to a cap or an edge that is near it.
- `marks/survival`: follows each survival curve as the best path through its colour that goes only right and down.
- `marks/polylines`: fits a steep or thick line by its sides, as the best path through the corners of its ink.
- `positions`, `assemble`: decides whether x is a number, a date or a category, and takes values and errors.
- `printed`, `forest`: pairs printed values with marks.
- `at_risk`, `significance`: takes the numbers at risk, and each significance mark with its bracket.
- `second_look`: reads the chart again at a larger zoom if the first reading went far astray.
- `naming`, `verify/`: adds the reader's doubts of its words to the verifier's verdict.
- `stats/`: splits the caption by panel, takes its statements, and tests each mark against its dots.

Pies, Gantt charts and heat maps have their own steps, in `pie/`, `gantt/` and `heat/`. A picture in which the network
sees no plot and no pie is not read as a chart. One whose marks redraw beside a ticked axis is certain, so no later kind
is asked.

Programs draw a thin tick or a marker through the middle of the next whole pixel, which moves it by half a pixel on
average. That is taken off where an axis has a line of its own. Bare grids are rounded in no one way, and are left.
"""
