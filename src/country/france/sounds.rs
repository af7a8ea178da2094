//! How French words sound, to match names that were spelt by ear.
