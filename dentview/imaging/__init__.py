"""Reading files, the grey pipeline, painting marks and the drawn phantom."""
