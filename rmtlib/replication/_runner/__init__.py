"""What Make calls: papermill, nbval, the report and the audit."""
