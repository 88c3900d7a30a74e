from tests.cli.conftest import empty_database, errpara, port  # noqa: F401
from tests.cli.test_server_mode import server  # noqa: F401
