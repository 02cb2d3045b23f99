"""The models that a company has, and connecting one through the API."""
