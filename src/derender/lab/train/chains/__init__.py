"""ChainGeo's grounded chains. Only `student`, `objective` and `attention` need torch.

The paper leaves much undefined. For each part, this is what it says and what is done here.

- Vocabulary. Paper: the detected elements. Here: points, segments, angles, circles, radii, arcs, triangles and areas,
  from the diagram alone; at most 400. With up to 6 points, also the lines that a proof might draw in.
- Embedding. Paper: a transformer over spatial (128), visual (256) and semantic (64) parts. Here: 2 layers. RoIAlign is
  on the vision encoder's patches. The backbone's embedding of the element's name is added.
- Prompt. Paper: the picture and the question. Here: also what the labels and marks say, as text with element tokens.
- Mask. Paper: unknown tokens get no probability. Here: a gate chooses between a word and an element. Words with `[` are
  masked too, so that none can be spelt.
- Grounding. Paper: attention from element tokens to patches, supervised. Here: the KL divergence from the patches that
  the element's line, arms, arc or inside cover. What it attends to is added to its embedding.
- Teacher. Paper: 5 chains from GPT-5. Here: `--teacher NAME`, at a temperature of 0.8; or the solver, which meets the
  diagram in 5 orders and often finds one proof 5 times.
- Score. Paper: 0.5 right answer + 0.3 existing elements + 0.2 valid steps. Here: the step checker gives a step 1 if it
  follows by a theorem, 0 if it is false, and else 0.5. Ties go to the shortest. A problem whose best chain is wrong, or
  has over 60 steps, is not learnt.
- Token loss. Paper: KL from the teacher. Here: over its 5 likeliest pieces, where it tells them and cuts the text as
  the student does. Elsewhere, cross-entropy.
- Step loss. Paper: grounding, logic and coherence. Here: their sum. Logic is each step's mean cross-entropy, weighted
  by its validity. Coherence has the state before a step foretell its elements.
- Chain loss. Paper: the answer is right. Here: the cross-entropy of the answer.
- Weights. Paper: 0.3, 0.5 and 0.2, of what it does not say. Here: of the token, step and chain losses.
- Stages. Paper: three. Here: for a tenth of the run only the new parts learn; until four tenths, logic and coherence do
  not count.
- Curriculum. Paper: short problems first. Here: the shortest quarter is open at the start, and all by six tenths of the
  run.
- Visual attention. Paper: the mean weight on visual tokens, by step. Here: the share on picture and element tokens,
  over all layers and heads, along the teacher's chain; and its rate of decay.
"""
