import sys
from pathlib import Path

# This folder shares its name with the package under test, so its helper modules are imported by their own names.
sys.path.insert(0, str(Path(__file__).parent))
