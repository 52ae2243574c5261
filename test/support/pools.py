from concurrent.futures import ThreadPoolExecutor


class ThisProcess(ThreadPoolExecutor):
    """A pool that saves a worker's start-up."""

    name = "this process"

    def capacity(self):
        return 1
