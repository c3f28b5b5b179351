"""Files -> recipes -> ingredient lines -> vocabulary and grams."""
