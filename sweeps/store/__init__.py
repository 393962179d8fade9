"""The results folder: its schemas, its one writer and its readers."""
