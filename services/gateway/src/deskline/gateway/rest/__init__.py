"""REST, under `/api/v1/company` and `/api/v1/companies/{id}`."""
