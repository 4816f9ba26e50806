"""The dashboard's HTTP API and pages."""
