"""From a typed table to the rows, features and folds that every model shares."""
