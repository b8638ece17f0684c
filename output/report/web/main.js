// Builds the report from its data.
