"""The viewer's colours, for matplotlib, so that a sound has one colour in every plot, page and screen."""

import re
from functools import cache

from stetho.web.viewer import theme_css


@cache
def theme_colours() -> dict[str, str]:
    """Those for a light ground, by the name of a sound or of a part of a page."""
    return dict(re.findall(r"--([\w-]+): light-dark\((#\w+)", theme_css()))
