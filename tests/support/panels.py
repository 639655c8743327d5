"""Several simulated experts at once, for every database."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.samples import arcs, backwards, true_answer
from tests.support.service import checked


def race_a_panel(service, dataset, size=6):
    """All answer at the same moment and then, after the job's end, all correct themselves."""
    job = service.submit(dataset, questions={"max": 1, "experts": size})
    [question] = service.pending(job)
    right, names = true_answer(question) | {"probability": 0.9}, [f"Crew {at}" for at in range(size)]
    for method, answer in (("POST", backwards(right)), ("PUT", right)):
        with ThreadPoolExecutor(2 * size) as pool:
            sent = [
                pool.submit(service.request, method, question["callback_url"], json=answer | {"expert": name})
                for name in names * 2
            ]
        job = max(checked(each.result())["job"] for each in sent)
        assert service.wait(job)["status"] == "succeeded"
        [stored] = service.questions(job)
        assert sorted(each["expert"] for each in stored["answers"]) == names
        assert all(each.items() >= answer.items() for each in stored["answers"])
        assert (answer["from"], answer["to"]) in arcs(service.result(job))
