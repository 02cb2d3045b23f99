"""What every service needs: settings, bus, database, facts, health and telemetry."""
