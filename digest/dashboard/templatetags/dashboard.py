from typing import Any

from django import template

from digest.dashboard.status import collect_status, describe_status

register = template.Library()


@register.simple_tag
def site_status() -> dict[str, Any]:
    status = collect_status()
    return {**status, "figures": describe_status({**status, "problems": []})}
