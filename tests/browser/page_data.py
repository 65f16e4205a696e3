"""The scene that a page holds."""

import json
import re


def page_data(file):
    return json.loads(re.search(r'id="data">(.*?)</script>', file.read_text("utf-8"))[1])
