"""Which rows train and which test: row hashes, copies, folds and rows kept aside."""
