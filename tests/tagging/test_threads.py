import threading
from types import SimpleNamespace

import pytest
import toy
from toy import assert_same_entities

import laminer
from laminer.backends.threads import emissions_in_order


def test_batches_overlap_and_their_results_keep_their_order():
    second_ran = threading.Event()
    backend = SimpleNamespace(
        concurrent_batches=2, features=lambda jobs: jobs[0], emissions=lambda job: job()
    )
    batches = [("a", [lambda: second_ran.wait(60)], True), ("b", [second_ran.set], True)]
    assert list(emissions_in_order(backend, batches)) == [("a", True), ("b", None)]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_fault_comes_after_all_earlier_results(toy_model, threads):
    texts = [f"{number} " + "so on " * 2000 for number in range(12)]  # several batches

    def failing():
        yield from texts
        raise OSError

    results = []
    with pytest.raises(OSError):
        results.extend(laminer.load(toy_model, threads=threads).tag_many(failing()))
    assert [document.text for document in results] == texts


@pytest.mark.slow
def test_threads_change_no_result_and_end_with_the_stream(toy_model):
    texts = [document.text for document in toy.corpus(3000)]
    texts.insert(1500, " ".join(texts))  # one document over several batches
    before = threading.active_count()
    one, three = (list(laminer.load(toy_model, threads=n).tag_many(texts)) for n in (1, 3))
    assert one == three
    assert threading.active_count() == before
    # A text alone takes the graph's other branch.
    assert_same_entities(laminer.load(toy_model).tag(texts[0]), one[0])
