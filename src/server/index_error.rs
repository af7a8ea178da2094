//! What a client is told when the index fails. The index's own error names a file, which clients must not see.

use tonic::Status;

use crate::geocode::IndexError;

pub fn index_failure(error: IndexError) -> Status {
    match error {
        IndexError::NeedsRebuilding { .. } => Status::failed_precondition(
            "the server's index is too old for this; build it again with `facteur index`",
        ),
        _ => Status::internal("the server's index is damaged"),
    }
}
