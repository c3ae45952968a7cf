"""Making sure that the code a student edits is the code that runs."""
