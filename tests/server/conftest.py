import asyncio

import pytest

from tests.server.editor import PATIENCE_S, Editor


@pytest.fixture
async def editor(tmp_path):
    """An editor whose server is not yet started. The test ends with an orderly shutdown."""
    client = Editor(tmp_path)
    yield client
    await asyncio.wait_for(client.shutdown_session(), PATIENCE_S)
    await client.stop()
