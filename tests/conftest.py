"""No test, and no process that one starts, uses the user's own cache."""

import os
import signal
import tempfile


def pytest_configure(config):
    folder = tempfile.TemporaryDirectory(prefix="shapelens-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(folder.cleanup)
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.environ["XDG_CACHE_HOME"] = folder.name
    # A shell starts a background job with interrupts ignored, which the processes of the tests would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
