"""What a run consists of: its declared files and tables, and its record. Knows no folder and no database."""
