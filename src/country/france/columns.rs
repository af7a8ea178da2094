//! The names that address files give to their columns.
