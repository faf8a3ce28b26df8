import os

import pytest

from extractors.core.errors import GeoError
from geo.parallel import map_batches


def test_results_come_in_order_from_other_processes():
    results = list(map_batches(lambda batch: (batch, os.getpid()), range(40), jobs=2))
    assert [batch for batch, _ in results] == list(range(40))
    assert {process for _, process in results} - {os.getpid()}


def test_a_worker_that_dies_is_an_error():
    here = os.getpid()
    with pytest.raises(GeoError, match="worker process died"):
        list(map_batches(lambda batch: batch if os.getpid() == here else os._exit(1), range(40), jobs=2))


def test_input_is_not_read_far_ahead():
    batches = iter(range(1000))
    results = map_batches(lambda batch: batch, batches, jobs=2)
    assert next(results) == 0
    assert next(batches) < 20
    results.close()
