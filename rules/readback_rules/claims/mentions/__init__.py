"""What some words of a text name: a drug or a test, a patient, or an order's id. The text itself is never changed."""
