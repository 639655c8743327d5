"""What the service keeps: the database, its records and migrations, stored files and backups."""
