"""What the report's interactive part is given. Its scripts are in workflow/report."""
