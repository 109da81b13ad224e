//! Why a call failed, as a gRPC status.

use fairway_gitops::{Condition, url};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    InvalidArgument = 3,
    NotFound = 5,
    AlreadyExists = 6,
    PermissionDenied = 7,
    ResourceExhausted = 8,
    FailedPrecondition = 9,
    Aborted = 10,
    Unimplemented = 12,
    Internal = 13,
    Unavailable = 14,
    Unauthenticated = 16,
}

#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) code: Code,
    pub(crate) message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Code {
    pub(crate) fn says(self, message: impl ToString) -> Error {
        Error { code: self, message: url::without_credentials(&message.to_string()).into_owned() }
    }

    /// Fails with this code unless `holds`.
    pub(crate) fn unless(self, holds: bool, message: impl ToString) -> Result<()> {
        if holds { Ok(()) } else { Err(self.says(message)) }
    }

    pub(crate) fn http_status(self) -> http::StatusCode {
        use http::StatusCode as Status;
        match self {
            Self::InvalidArgument | Self::FailedPrecondition => Status::BAD_REQUEST,
            Self::NotFound => Status::NOT_FOUND,
            Self::AlreadyExists | Self::Aborted => Status::CONFLICT,
            Self::PermissionDenied => Status::FORBIDDEN,
            Self::ResourceExhausted => Status::TOO_MANY_REQUESTS,
            Self::Unimplemented => Status::NOT_IMPLEMENTED,
            Self::Internal => Status::INTERNAL_SERVER_ERROR,
            Self::Unavailable => Status::SERVICE_UNAVAILABLE,
            Self::Unauthenticated => Status::UNAUTHORIZED,
        }
    }
}

/// It names nothing, so that what is forbidden and what is missing look alike.
pub(crate) fn denied() -> Error {
    Code::PermissionDenied.says("permission denied")
}

pub(crate) fn internal(cause: impl ToString) -> Error {
    Code::Internal.says(cause)
}

impl From<fairway_cluster::Error> for Error {
    fn from(error: fairway_cluster::Error) -> Self {
        let code = match error {
            fairway_cluster::Error::Refused { code: 400 | 422, .. } => Code::InvalidArgument,
            fairway_cluster::Error::Refused { code: 404, .. } => Code::NotFound,
            fairway_cluster::Error::Refused { code: 409, .. } => Code::Aborted,
            _ => Code::Unavailable,
        };
        code.says(error)
    }
}

impl From<Condition> for Error {
    fn from(Condition { kind, message }: Condition) -> Self {
        Code::InvalidArgument.says(format!("{kind}: {message}"))
    }
}
