"""Figures. Each function draws on the `ax` that it is given, and only shows numbers computed elsewhere."""
