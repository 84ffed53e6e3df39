"""PDFs of known figures, and the measures of reading them: `python -m derender.lab.bench.documents`."""
