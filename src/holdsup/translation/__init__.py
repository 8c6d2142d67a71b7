"""From animal studies to humans."""
