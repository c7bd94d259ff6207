import threading

import pytest
import toy
from toy import assert_same_entities

import laminer
from laminer.tagging.pipeline import Task, results_in_order


def test_tasks_overlap_and_their_results_keep_their_order():
    second_ran = threading.Event()
    tasks = [Task(lambda: second_ran.wait(60), False), Task(second_ran.set, False)]
    assert list(results_in_order(tasks, threads=2)) == [True, None]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_fault_comes_after_all_earlier_results(threads):
    def tasks():
        yield from (Task(lambda n=n: n, False) for n in range(9))
        raise OSError

    results = []
    with pytest.raises(OSError):
        results.extend(results_in_order(tasks(), threads))
    assert results == list(range(9))


def test_threads_change_no_result_and_end_with_the_stream(toy_model):
    texts = [document.text for document in toy.corpus(3000)]
    texts.insert(1500, " ".join(texts))  # one document over several batches
    before = threading.active_count()
    one, three = (list(laminer.load(toy_model, threads=n).tag_many(texts)) for n in (1, 3))
    assert one == three
    assert threading.active_count() == before
    # A text alone takes the graph's other branch.
    assert_same_entities(laminer.load(toy_model).tag(texts[0]), one[0])
