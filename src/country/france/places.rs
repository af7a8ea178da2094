//! What comparing two French places takes: words that carry no meaning, districts and departments.
