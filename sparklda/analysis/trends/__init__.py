"""How topics' shares go with a column, as sums that add up across batches."""
