"""What a customer would buy, by kernel ridge regression on what other customers have.

Unlike a walk, the regression does not count many near copies of one customer as fresh evidence,
and it takes away what all customers share. It is Steck's (2019) closed form with customers in
place of products, solved in blocks so that the time is linear in the customers.
"""

import numpy as np

from coterie.graph.graph import Graph
from coterie.io.relations import transposed
from coterie.kernels.regression import add_products, predict
from coterie.multilevel.parts import picked_rows
from coterie.runtime.blas import serial_blas

# A block costs each of its customers BLOCK² operations, and 16 MB in all.
BLOCK = 2048
# The penalty, where a customer's inner product with itself is about 1.
RIDGE = 4.0


def tastes(graph: Graph, owners: np.ndarray, shares: np.ndarray, buys: np.ndarray) -> np.ndarray:
    """The weight that the regression gives each entry of the rows, the same in both directions.

    ``owners`` has each entry's row, ``shares`` its part of that row's weight, and ``buys`` marks
    the customers. Heavy links, popular products and busy customers are each damped by a root.
    """
    degrees, own = np.diff(graph.indptr), buys[owners]
    customer, product = owners[own], graph.indices[own]
    values = (shares[own] * degrees[customer]) ** (1 / 4) * degrees[product] ** (-1 / 6)
    squares = np.bincount(customer, values**2)
    mean = squares.sum() / max(np.count_nonzero(squares), 1)
    result = np.zeros(owners.size)
    result[own] = values * (squares[customer] * mean) ** (-1 / 4)
    return result + transposed(graph.indptr, graph.indices, result)


def blocks(customers: np.ndarray, communities: np.ndarray) -> list[np.ndarray]:
    """Equal runs of at most BLOCK customers, community by community."""
    ordered = customers[np.argsort(communities[customers], kind="stable")].astype(np.int32)
    return np.array_split(ordered, max(-(-ordered.size // BLOCK), 1))


def predictions(
    graph: Graph, weights: np.ndarray, block: np.ndarray, asked: np.ndarray, products: np.ndarray
) -> np.ndarray:
    """The weight that the block's other customers predict, for a row of ``products`` or -1.

    ``asked`` has a place in the block for each such row.
    """
    from scipy.linalg.lapack import spotrf, spotri
    from scipy.sparse import csr_array

    indptr, (bought, values) = picked_rows(graph.indptr, (graph.indices, weights), block)
    held, columns = np.unique(bought, return_inverse=True)
    table = csr_array((values.astype(np.float32), columns, indptr)).tocsc()
    by_product = table.indptr.astype(np.int64), table.indices.astype(np.int32), table.data

    gram = np.zeros((block.size, block.size), np.float32)
    add_products(*by_product, gram)
    gram *= 1 + gram  # The square favours the customers who are most alike.
    gram[np.diag_indices(block.size)] += RIDGE
    with serial_blas():
        factor, _ = spotrf(gram.T, overwrite_a=True, clean=False)
        triangle, _ = spotri(factor, overwrite_c=True)
    # A row of the inverse, over its own entry, holds the regression that leaves that customer out.
    coefficients = triangle.T[asked] + triangle[asked]
    coefficients /= -triangle.diagonal()[asked, None]

    places = held.searchsorted(products).clip(max=held.size - 1)
    out = np.empty(products.shape)
    predict(*by_product, coefficients, np.where(held[places] == products, places, -1), out)
    return out
