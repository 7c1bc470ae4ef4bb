"""Integer expressions with C semantics, the evaluator of the IR, and the witness search."""
