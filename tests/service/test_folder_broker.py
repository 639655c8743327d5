import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from kombu import Connection

from orienteer.jobs.queueing import folder_broker


def channel(folder):
    options = {"data_folder_in": str(folder), "data_folder_out": str(folder)}
    return Connection(transport=folder_broker.Transport, transport_options=options).channel()


def take(folder):
    message = channel(folder).basic_get("steps", no_ack=True)
    return message and message.body


def take_elsewhere(folder, head_start):
    folder_broker.HEAD_START_NANOSECONDS = head_start
    return take(folder)


def test_a_consumer_has_a_head_start_on_its_own_messages_and_another_sender_has_none(tmp_path):
    def send(body):
        sender = channel(tmp_path)
        sender.basic_publish(sender.prepare_message(body), "", "steps")

    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as other:

        def rival(head_start=10**15):
            return other.submit(take_elsewhere, tmp_path, head_start).result()

        send(b"from the API")
        assert rival() == b"from the API"
        assert take(tmp_path) is None  # which makes this process a consumer
        send(b"first")
        send(b"second")
        assert rival() is None
        assert take(tmp_path) == b"first"
        assert rival(head_start=0) == b"second"
