"""The figures that a sweep can support, each laid out and captioned. A caption names only marks that are there."""
