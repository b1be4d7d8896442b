"""A sparse matrix saved by SciPy, or one dense matrix saved by NumPy. Pickles are never loaded."""

import io
import math
import zipfile
from tokenize import TokenError
from typing import Any

import numpy as np
from scipy import sparse

from coterie.errors import CoterieError
from coterie.io.edges import Edges, check_size
from coterie.io.files import Opened, check_expansion
from coterie.io.objects.graphs import from_matrix
from coterie.io.request import Request

# All that zipfile, NumPy and SciPy raise on a damaged archive.
_DAMAGE = (
    *(zipfile.BadZipFile, ValueError, KeyError, TypeError, IndexError, AttributeError),
    *(RuntimeError, ArithmeticError, SyntaxError, TokenError),
)


def read(source: Opened, request: Request) -> Edges:
    try:
        matrix = _load(source.binary.read())
    except CoterieError:
        raise
    except _DAMAGE as error:
        raise CoterieError(f"this is not a matrix as save_npz writes one ({error})") from None
    return from_matrix(matrix, request)


def _load(data: bytes) -> Any:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        check_expansion(len(data), sum(member.file_size for member in members))
        for member in members:
            _check_member(archive, member)
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        if len(members) == 1:
            return arrays[arrays.files[0]]
        check_size(int(arrays["shape"].max()), len(data))
    matrix = sparse.load_npz(io.BytesIO(data))
    if hasattr(matrix, "indptr"):  # SciPy's compiled code trusts these arrays
        matrix.check_format(full_check=True)
        if (matrix.indptr[1:] < matrix.indptr[:-1]).any():
            raise ValueError("its rows overlap")
    return matrix


def _check_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """NumPy takes memory for the shape that an array claims before it reads the array."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it has another compression")  # which zipfile unpacks with no bound
    with archive.open(member) as stream:
        if np.lib.format.read_magic(stream) != (1, 0):
            raise ValueError(f"{member.filename} is no plain array")
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.hasobject:
        raise CoterieError(f"{member.filename} holds pickled objects, which are never loaded")
    if math.prod(shape) * max(dtype.itemsize, 1) > member.file_size:
        raise ValueError(f"{member.filename} claims more values than it holds")
