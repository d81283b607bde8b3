//! Errors.

use crate::sys;
use std::convert::Infallible;
use std::{error, fmt, io};

/// The result of anything that can fail; by default a tensor.
pub type Result<T = crate::Tensor, E = Error> = std::result::Result<T, E>;

c_enum! {
    /// The kind of an error. The meanings are those of abseil's and TensorFlow's codes.
    #[allow(missing_docs)]
    pub enum Code {
        Cancelled = UG_CANCELLED,
        Unknown = UG_UNKNOWN,
        InvalidArgument = UG_INVALID_ARGUMENT,
        DeadlineExceeded = UG_DEADLINE_EXCEEDED,
        NotFound = UG_NOT_FOUND,
        AlreadyExists = UG_ALREADY_EXISTS,
        PermissionDenied = UG_PERMISSION_DENIED,
        ResourceExhausted = UG_RESOURCE_EXHAUSTED,
        FailedPrecondition = UG_FAILED_PRECONDITION,
        Aborted = UG_ABORTED,
        OutOfRange = UG_OUT_OF_RANGE,
        Unimplemented = UG_UNIMPLEMENTED,
        Internal = UG_INTERNAL,
        Unavailable = UG_UNAVAILABLE,
        DataLoss = UG_DATA_LOSS,
        Unauthenticated = UG_UNAUTHENTICATED,
    }
}

/// An error from the library, or one that a closure returned, which comes out as it went in.
#[derive(Debug)]
pub struct Error {
    code: Code,
    message: String,
    errno: i32,
    custom: Option<Box<dyn error::Error + Send + Sync>>,
}

impl Error {
    /// An error like the library's own.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), errno: 0, custom: None }
    }

    /// Carries an error of any type, which [`Error::downcast`] gives back. Its code is `Unknown`.
    pub fn custom(error: impl Into<Box<dyn error::Error + Send + Sync>>) -> Self {
        let error = error.into();
        Self { code: Code::Unknown, message: error.to_string(), errno: 0, custom: Some(error) }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    /// Notes the errno of a status, unless the error has one of its own.
    pub(crate) fn or_errno(self, errno: i32) -> Self {
        Self { errno: self.raw_os_error().unwrap_or(errno), ..self }
    }

    /// The errno of a failure to read or write a file, such as that of a full disk.
    pub fn raw_os_error(&self) -> Option<i32> {
        (self.errno != 0).then_some(self.errno)
    }

    /// The kind of error.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What went wrong. For an op it names the op, the argument and the values.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The error that was given to [`Error::custom`], if it is an `E`.
    pub fn downcast_ref<E: error::Error + 'static>(&self) -> Option<&E> {
        self.custom.as_ref()?.downcast_ref()
    }

    /// Takes out the error that was given to [`Error::custom`], if it is an `E`.
    pub fn downcast<E: error::Error + 'static>(mut self) -> Result<E, Self> {
        match self.custom.take().map(|custom| custom.downcast()) {
            Some(Ok(error)) => Ok(*error),
            other => Err(Self { custom: other.and_then(Result::err), ..self }),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl error::Error for Error {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        self.custom.as_ref()?.source()
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let code = match error.kind() {
            io::ErrorKind::NotFound => Code::NotFound,
            io::ErrorKind::PermissionDenied => Code::PermissionDenied,
            io::ErrorKind::AlreadyExists => Code::AlreadyExists,
            _ => Code::Unknown,
        };
        Self { code, errno: error.raw_os_error().unwrap_or(0), ..Self::custom(error) }
    }
}

impl From<Infallible> for Error {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}
