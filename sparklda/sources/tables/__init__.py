"""Tables: CSV, Excel, JSON and Parquet, with their columns and types."""
