"""The Grafana dashboard, as the tests read it."""

import json

from system.programs import DEPLOY

DASHBOARD = json.loads((DEPLOY / "grafana/dashboards/ringmill.json").read_text())
PANELS = {panel["title"]: panel for panel in DASHBOARD["panels"] if panel["type"] != "row"}
