"""Detection: the layout network says what each piece of a chart is, and roughly where."""
