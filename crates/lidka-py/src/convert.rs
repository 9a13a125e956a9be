//! Integers, rectangles and errors, between the two languages.

use lidka::internal::io_source;
use lidka::{Error, ErrorKind, Int, Rect};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBytes, PyInt};
use std::io;

/// A Python integer of any size, or anything else with `__index__`.
pub(crate) struct Big(pub(crate) Int);

impl FromPyObject<'_, '_> for Big {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let py = object.py();
        match object.extract::<i64>() {
            Err(error) if error.is_instance_of::<PyOverflowError>(py) => {
                let number = object.call_method0("__index__")?;
                let length = number.call_method0("bit_length")?.extract::<usize>()? / 8 + 1;
                let signed = [("signed", true)].into_py_dict(py)?;
                let bytes = number.call_method("to_bytes", (length, "little"), Some(&signed))?;
                Ok(Self(Int::from_le_bytes(bytes.extract()?)))
            }
            small => Ok(Self(small?.into())),
        }
    }
}

impl<'py> IntoPyObject<'py> for Big {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if let Ok(small) = i64::try_from(&self.0) {
            return Ok(PyInt::new(py, small).into_any());
        }
        let bytes = PyBytes::new(py, &self.0.to_le_bytes());
        let signed = [("signed", true)].into_py_dict(py)?;
        py.get_type::<PyInt>().call_method("from_bytes", (bytes, "little"), Some(&signed))
    }
}

/// x, y, width and height.
pub(crate) type Sides = (Big, Big, Big, Big);

pub(crate) fn rect((x, y, width, height): Sides) -> Rect {
    Rect::new(x.0, y.0, width.0, height.0)
}

pub(crate) fn sides(rect: Rect) -> Sides {
    [rect.x(), rect.y(), rect.width(), rect.height()].map(|side| Big(side.clone())).into()
}

pub(crate) trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for lidka::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match (error.kind(), io_source(&error)) {
        (_, Some(source)) => os_error(source, message),
        (ErrorKind::Io, _) => PyOSError::new_err(message),
        (ErrorKind::Memory, _) => PyMemoryError::new_err(message),
        (ErrorKind::Limit, _) => PyOverflowError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Once an `OSError` is given a file's name, it shows its `strerror` in place of its message.
fn os_error(source: &io::Error, message: String) -> PyErr {
    let cause = message.split(" (os error").next().map(str::to_owned);
    // From an error number, Python picks the subclass. Those of Windows are the fourth argument.
    match source.raw_os_error() {
        Some(number) if cfg!(windows) => PyOSError::new_err((0, cause, None::<i32>, number)),
        Some(number) => PyOSError::new_err((number, cause)),
        None => {
            let error = PyErr::from(io::Error::new(source.kind(), message));
            let _ = Python::try_attach(|py| error.value(py).setattr("strerror", cause));
            error
        }
    }
}
