"""A fixture for the tests of what MLIR's own passes are told."""

import helpers
import pytest
import test_plugin
from described import DESCRIPTION
from modelling import with_opfx


@pytest.fixture(params=["opfx", "plugin"])
def after(request, write):
    """after(passes, text, more declarations) gives the module."""

    def with_plugin(passes, text, more=""):
        attach = f"opfx-attach{{file={write('my.opfx', DESCRIPTION)},{write('more.opfx', more)}}}"
        done = helpers.run(*test_plugin.command(f"{attach},{passes}"), input=text)
        return with_opfx("", done.stdout, more)

    return with_opfx if request.param == "opfx" else with_plugin
