"""The functions `geo` exports: pandas in, pandas out, around the batch code the commands run."""
