"""What a notebook shows: sentences, tables, figures, checked derivations and sliders."""
