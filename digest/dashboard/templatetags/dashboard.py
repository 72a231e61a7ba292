from django import template

from digest.dashboard.status import collect_status, describe_status

register = template.Library()


@register.simple_tag
def site_status() -> str:
    return describe_status(collect_status())
