import os

import pytest

from shapecode.support.parallel import core_count


def inverse(number):
    return 1 / number, os.getpid()


def test_results_and_errors_come_in_order_from_other_processes(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    if core_count() < 2:
        pytest.skip("needs two cores")
    for number, result in zip(range(-99, 99), in_turn(inverse, range(-99, 99), 10), strict=True):
        if number:
            assert result()[0] == 1 / number and result()[1] != os.getpid()
        else:
            with pytest.raises(ZeroDivisionError):
                result()
    assert [result() for result in in_turn(inverse, [4], 10)] == [(0.25, os.getpid())]
